#include "report/event_stream.h"

#include "report/json_values.h"
#include "report/wording.h"

namespace report {
namespace {

using codec::Json;
using model::JobResult;
using model::Status;

constexpr int kFormat = 1;
constexpr size_t kLongestText = 64'000;

// In the four words that test frameworks have.
std::string_view outcome_of(const JobResult& job) {
  if (job.fails_run || job.status == Status::not_run) return "fail";
  if (job.status == Status::failed || job.status == Status::expected) return "xfail";
  return job.status == Status::skipped ? "skip" : "pass";
}

std::string message_of(const JobResult& job) {
  if (job.status == Status::not_run) return "not run: " + job.reason;
  if (job.fails_run && job.status != Status::failed)
    return fmt::format("--strict: {}, or has an XPASS or KPASS", name_of(job.status));
  const auto* lead = job.leading_failure();
  if (lead == nullptr) return job.reason;
  const std::string what = headline(*lead->failure);
  if (job.status == Status::failed && !job.fails_run) return "also in the baseline: " + what;
  const bool explained = lead->expectation != nullptr && !lead->expectation->reason.empty();
  return explained ? fmt::format("{} ({})", what, lead->expectation->reason) : what;
}

std::string transcript_of(const model::JudgedRun& place, const JobResult& job) {
  const auto* lead = job.leading_failure();
  std::string text = message_of(job) + "\n";
  if (job.status == Status::not_run) return text + cut_off_text(place, job);
  if (lead != nullptr) text += explanation(*lead->failure) + "\n";
  if (const std::string more = job_explanation(job); !more.empty()) text += more + "\n";
  if (lead == nullptr) return text;
  for (const auto& other : job.shown_failures()) {
    if (&other != lead && other.unexpected() && !other.follows && text.size() < kLongestText)
      text += fmt::format("\n{}\n{}\n", headline(*other.failure), explanation(*other.failure));
  }
  return fmt::format("{}\n{}repro: {}", sys::shorten(text, kLongestText), evidence_text(place, job),
                     repro_command(place, job.key()));
}

}  // namespace

EventStream::EventStream(const fs::path& path) {
  if (!path.empty()) file_.emplace(path, sys::UserStream::Start::empty);
}

void EventStream::start(const model::Run& run, const fs::path& directory) {
  if (!file_) return;
  place_.directory = directory;
  const Json line = {{"event", "started"},
                     {"format", kFormat},
                     {"run", run.id},
                     {"directory", directory},
                     {"jobs", run.plan.size()}};
  file_->write(codec::dump(line) + "\n");
}

void EventStream::show(const model::Event& event) {
  const auto* finished = std::get_if<model::AttemptFinished>(&event);
  if (finished != nullptr && !finished->will_run_again &&
      finished->attempt->standing == model::Standing::counts)
    write_job(*finished->result);
}

void EventStream::finish(const model::JudgedRun& judged) {
  if (!file_) return;
  for (const auto& job : judged.judgement.jobs) write_job(job);
  sys::Strings notes = judged.findings.changes;
  notes.insert(notes.end(), judged.findings.notices.begin(), judged.findings.notices.end());
  for (auto& note : notes) note = sys::printable(note);
  const Json line = {{"event", "verdict"},
                     {"verdict", judged.judgement.verdict},
                     {"message", sys::printable(verdict_line(judged.judgement))},
                     {"notes", notes}};
  file_->write(codec::dump(line) + "\n");
}

void EventStream::write_job(const JobResult& job) {
  if (!file_ || !written_.insert(job.key()).second) return;
  double seconds = 0;
  for (const auto* attempt : job.attempts) seconds += attempt->seconds;
  Json line = {{"event", "job"},
               {"outcome", outcome_of(job)},
               {"seconds", seconds},
               {"message", sys::printable(message_of(job))},
               {"text", sys::printable_lines(transcript_of(place_, job))}};
  line.update(job_json(job));
  file_->write(codec::dump(std::move(line)) + "\n");
}

}  // namespace report
