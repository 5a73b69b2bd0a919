#include "report/wording.h"

#include <set>

namespace report {

using model::Status;

std::string headline(const model::Failure& failure) {
  const std::string subject = !failure.check           ? failure.cause
                              : failure.check->empty() ? "(a check with no name)"
                                                       : *failure.check;
  return fmt::format("{}: {}", name_of(failure.kind), subject);
}

std::string near_miss_of(const model::JobResult& job) {
  const auto* lead = job.leading_failure();
  if (lead != nullptr && !lead->near_miss.empty()) return lead->near_miss;
  for (const auto& other : job.shown_failures()) {
    if (!other.near_miss.empty())
      return fmt::format("{}: {}", sys::shorten(headline(*other.failure), 80), other.near_miss);
  }
  return {};
}

std::string path_of(const model::JudgedRun& judged, const model::Attempt& attempt, std::string_view name) {
  return judged.directory / directory_of(attempt) / name;
}

std::string log_position(const model::JudgedRun& judged, const model::Attempt& attempt,
                         const model::Failure& failure) {
  const std::string path = path_of(judged, attempt, "gdb.log");
  return failure.log_line > 0 ? fmt::format("{}:{}", path, failure.log_line) : path;
}

std::string evidence_text(const model::JudgedRun& judged, const model::JobResult& job) {
  constexpr size_t kMostFiles = 4;
  const model::Attempt* attempt = shown_attempt(job);
  if (judged.directory.empty() || attempt == nullptr) return {};
  const auto* lead = job.leading_failure();
  std::string text = fmt::format(
      "log: {}\n", log_position(judged, *attempt, lead != nullptr ? *lead->failure : model::Failure()));
  for (size_t i = 0; i < std::min(attempt->evidence.size(), kMostFiles); ++i)
    text += fmt::format("evidence: {}\n", path_of(judged, *attempt, attempt->evidence[i]));
  return text;
}

std::string repro_command(const model::JudgedRun& judged, const model::JobKey& job) {
  if (!judged.run.settings.is_dejagnu()) return {};
  // A .sum that was only read has an id that no database knows.
  const std::string sum = judged.run.origin == model::Origin::import ? label_of(judged.run, "sum") : "";
  const std::string run = !judged.directory.empty() ? judged.directory.native()
                          : sum.empty()             ? judged.run.id
                                                    : sum;
  sys::Strings words = {"dejaroc", "repro", run, job.file, "--toolchain", job.toolchain};
  if (job.board != "unix") words.insert(words.end(), {"--board", job.board});
  return sys::shell_line(words);
}

std::string cut_off_text(const model::JudgedRun& judged, const model::JobResult& job) {
  std::string text;
  if (const model::Attempt* attempt = shown_attempt(job); attempt != nullptr && !attempt->failures.empty()) {
    if (const std::string block = explanation(attempt->failures.back(), 6); !block.empty())
      text = block + "\n";
  }
  return text + evidence_text(judged, job);
}

std::string verdict_line(const model::Judgement& judgement) {
  const std::string verdict = sys::upper(name_of(judgement.verdict)) +
                              (judgement.only.empty() ? "" : fmt::format(" ({} only)", judgement.only));
  if (!judgement.reasons.empty()) return fmt::format("{}: {}", verdict, sys::join(judgement.reasons, "; "));
  model::Tally<model::Outcome> checks;
  for (const auto& toolchain : judgement.toolchains) checks += toolchain.checks;
  const size_t old = judge::with_status(judgement, Status::failed).size();
  return fmt::format("{}: {} passed, and {}", verdict, sys::count_of(checks[model::Outcome::pass], "check"),
                     old == 0 ? "no job failed"
                              : fmt::format("{} failed only as in the baseline", sys::count_of(old, "job")));
}

std::string setup_text(const model::Run& run) {
  std::set<std::string> boards;
  for (const auto& job : run.plan) boards.insert(job.key.board);
  const model::Configuration configuration = configuration_of(run, {});
  return fmt::format("board {}, check type {}, {}",
                     boards.empty() ? "none" : sys::join({boards.begin(), boards.end()}, " and "),
                     configuration.check_type,
                     configuration.flags.empty() ? "no flags" : "flags " + configuration.flags);
}

}  // namespace report
