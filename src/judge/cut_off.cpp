#include "judge/cut_off.h"

#include <algorithm>
#include <utility>

namespace judge {

using model::Cut;

std::string cause_of_cut(const LastMoments& moments) {
  return fmt::format("{} for {} until the run was stopped", moments.hung ? "hung" : "ran",
                     sys::duration_text(moments.hung ? moments.silent_seconds : moments.seconds));
}

void mark_cut(model::Attempt& attempt, const LastMoments& moments) {
  attempt.cut = moments.hung ? Cut::hung : Cut::running;
  for (auto& failure : attempt.failures) {
    if (failure.kind == model::Kind::unfinished) failure.cause = cause_of_cut(moments);
  }
}

std::string_view words_on_cut(const model::Attempt& attempt) {
  if (!was_cut_off(attempt)) return "";
  return attempt.cut == Cut::hung ? " while it hung" : " while it ran";
}

model::JobResults cut_off_jobs(const model::Judgement& judgement) {
  model::JobResults jobs;
  for (const auto& job : judgement.jobs) {
    if (job.deciding == nullptr && !job.attempts.empty() && was_cut_off(*job.attempts.back()))
      jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater(), [](const model::JobResult* job) {
    return std::pair(job->attempts.back()->cut == Cut::hung, job->attempts.back()->seconds);
  });
  return jobs;
}

sys::Strings notes_on_hung_retries(const model::Judgement& judgement) {
  sys::Strings texts;
  for (const auto& job : judgement.jobs) {
    if (job.deciding == nullptr || job.attempts.back()->cut != Cut::hung) continue;
    const model::Attempt& attempt = *job.attempts.back();
    texts.push_back(fmt::format(
        "Attempt {} of {} hung until the run was stopped. What it left is in {} of the run's directory.",
        attempt.number, label_of(job.key()), directory_of(attempt)));
  }
  return texts;
}

}  // namespace judge
