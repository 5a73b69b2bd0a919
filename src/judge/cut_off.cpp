#include "judge/cut_off.h"

#include <algorithm>
#include <utility>

namespace judge {
namespace {

constexpr std::string_view kHung = "hung for ";
constexpr std::string_view kRan = "ran for ";
constexpr std::string_view kUntil = " until the run was stopped";

bool has_cause(const model::Attempt& attempt, std::string_view beginning) {
  return attempt.standing == model::Standing::interrupted &&
         std::ranges::any_of(attempt.failures, [&](const model::Failure& failure) {
           return failure.cause.starts_with(beginning) && failure.cause.ends_with(kUntil);
         });
}

}  // namespace

std::string cause_of_cut(const LastMoments& moments) {
  return fmt::format("{}{}{}", moments.hung ? kHung : kRan,
                     sys::duration_text(moments.hung ? moments.silent_seconds : moments.seconds), kUntil);
}

bool was_cut_off(const model::Attempt& attempt) { return !words_on_cut(attempt).empty(); }

std::string_view words_on_cut(const model::Attempt& attempt) {
  if (has_cause(attempt, kHung)) return " while it hung";
  return has_cause(attempt, kRan) ? " while it ran" : "";
}

model::JobResults cut_off_jobs(const model::Judgement& judgement) {
  model::JobResults jobs;
  for (const auto& job : judgement.jobs) {
    if (job.deciding == nullptr && !job.attempts.empty() && was_cut_off(*job.attempts.back()))
      jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater(), [](const model::JobResult* job) {
    return std::pair(has_cause(*job->attempts.back(), kHung), job->attempts.back()->seconds);
  });
  return jobs;
}

sys::Strings notes_on_hung_retries(const model::Judgement& judgement) {
  sys::Strings texts;
  for (const auto& job : judgement.jobs) {
    if (job.deciding == nullptr || !has_cause(*job.attempts.back(), kHung)) continue;
    const model::Attempt& attempt = *job.attempts.back();
    texts.push_back(fmt::format("Attempt {} of {} hung{}. What it left is in {} of the run's directory.",
                                attempt.number, label_of(job.key()), kUntil, directory_of(attempt)));
  }
  return texts;
}

}  // namespace judge
