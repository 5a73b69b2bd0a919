#include "report/wording.h"

#include <set>

namespace report {

using model::Kind;
using model::Status;

std::string headline(const model::Failure& failure) {
  const std::string subject = !failure.check           ? failure.cause
                              : failure.check->empty() ? "(a check with no name)"
                                                       : *failure.check;
  return fmt::format("{}: {}", name_of(failure.kind), subject);
}

std::string explanation(const model::Failure& failure) {
  sys::Strings parts;
  if (!failure.command.empty()) parts.push_back("(gdb) " + failure.command);
  // In a long text, the telling line may lie past what a report shows.
  const size_t at = failure.detail.find(failure.cause);
  const bool buried =
      at == std::string::npos
          ? failure.check.has_value()
          : std::count(failure.detail.begin(), failure.detail.begin() + static_cast<ptrdiff_t>(at), '\n') > 3;
  if (buried && !failure.cause.empty() && failure.kind != Kind::sanitizer) parts.push_back(failure.cause);
  if (!failure.detail.empty()) parts.push_back(failure.detail);
  return sys::join(parts, "\n");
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
