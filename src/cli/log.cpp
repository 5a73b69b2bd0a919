#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "archive/attempt_file.h"
#include "cli/commands.h"
#include "cli/run_argument.h"
#include "judge/cut_off.h"
#include "judge/job_judge.h"
#include "report/explanation.h"
#include "report/output.h"
#include "report/pager.h"
#include "report/wording.h"
#include "repro/reproduction.h"

namespace cli {
namespace {

using model::Attempt;
using model::Failure;
using model::JobResult;

struct Options {
  repro::JobChoice choice;
  std::string run;
  RunSource source;
  int attempt = 0;
  int context = 0;
  bool hang = false;
  bool path = false;
};

// Below a failure, the log of a job that hung is the one to read.
int interest_of(const JobResult* job) {
  if (job->status == model::Status::failed) return 4;
  if (job->attempts.empty()) return 0;
  if (judge::was_cut_off(*job->attempts.back())) return 3;
  return job->status == model::Status::flaky ? 2 : 1;
}

const JobResult& choose_job(const model::JudgedRun& judged, const repro::JobChoice& choice) {
  auto jobs = repro::fitting_jobs(judged, choice);
  // Those that hung go before those that only ran.
  const auto& cut_off = judged.findings.cut_off;
  std::ranges::stable_sort(jobs, std::greater(), [&](const JobResult* job) {
    return std::pair(interest_of(job),
                     interest_of(job) == 3 ? cut_off.end() - std::ranges::find(cut_off, job) : 0);
  });
  if (jobs.empty() || (choice.file.empty() && choice.check.empty() && interest_of(jobs[0]) < 2))
    sys::fail("no job failed, flaked or hung in run {}; name a file", judged.run.id);
  if (jobs[0]->attempts.empty())
    sys::fail("{} has no log, since it is {}: {}", label_of(jobs[0]->key()), name_of(jobs[0]->status),
              jobs[0]->reason);
  return *jobs[0];
}

const Failure* failure_of_check(const Attempt& attempt, const std::string& check) {
  const auto found = std::ranges::find_if(
      attempt.failures, [&](const Failure& one) { return one.check == model::bare_name(check); });
  return found == attempt.failures.end() ? nullptr : &*found;
}

// Unless the flags say otherwise, it is the one that the report shows.
const Attempt& choose_attempt(const JobResult& job, const Options& options) {
  std::vector<const Attempt*> attempts = job.attempts;
  std::ranges::reverse(attempts);
  attempts.insert(attempts.begin(), report::shown_attempt(job));
  const auto fits = [&](const Attempt* attempt) {
    if (options.attempt > 0) return attempt->number == options.attempt;
    if (options.hang) return sys::has(attempt->evidence, "hang.txt");
    return options.choice.check.empty() || failure_of_check(*attempt, options.choice.check) != nullptr;
  };
  if (const auto found = std::ranges::find_if(attempts, fits); found != attempts.end()) return **found;
  if (options.attempt == 0) sys::fail("no attempt of {} left the evidence of a hang", label_of(job.key()));
  sys::fail("{} has no attempt {}; its last is {}", label_of(job.key()), options.attempt,
            job.attempts.back()->number);
}

const Failure* choose_failure(const model::Run& run, const JobResult& job, const Attempt& attempt,
                              const std::string& check) {
  if (!check.empty()) return failure_of_check(attempt, check);
  if (attempt.failures.empty()) return nullptr;
  const JobResult alone = judge::JobJudge(run).judge(*job.job, {&attempt});
  // An attempt that counts for nothing is not judged, and its last failure is where it stopped.
  return alone.leading_failure() == nullptr ? &attempt.failures.back() : alone.leading_failure()->failure;
}

std::string lines_around(std::string_view text, int line, int context) {
  const auto lines = sys::lines(text);
  const auto middle = std::min<ptrdiff_t>(line > 0 ? line : std::ssize(lines), std::ssize(lines));
  const auto last = std::min(middle + context, std::ssize(lines));
  std::string shown;
  for (auto number = std::max<ptrdiff_t>(middle - context, 1); number <= last; ++number) {
    shown += fmt::format("{} {:{}}  {}\n", number == line ? '>' : ' ', number, std::to_string(last).size(),
                         sys::printable(lines[number - 1]));
  }
  return shown;
}

[[noreturn]] void explain_missing(const model::JudgedRun& judged, const Attempt& attempt,
                                  const std::string& name) {
  const std::string what =
      fmt::format("attempt {} of {} has no {}", attempt.number, label_of(attempt.job), name);
  if (!judged.directory.empty()) sys::fail("{} in {}", what, judged.directory);
  if (attempt.failures.empty())
    sys::fail("{} here: run {} has no directory, and without one only the logs of failures are kept", what,
              judged.run.id);
  sys::fail("{} here: {}", what,
            judged.run.origin == model::Origin::import ? "no .log lay beside the .sum"
                                                       : "the run has no directory, and the database has no "
                                                         "copy; a server shows it on the failure's page");
}

int show_log(Options& options) {
  // As `repro` has them.
  if (options.run.ends_with(".exp") && !options.choice.file.ends_with(".exp"))
    std::swap(options.run, options.choice.file);
  const model::JudgedRun judged = options.source.load(options.run.empty() ? "latest" : options.run);
  if (model::find_toolchain(judged.run.settings, options.choice.toolchain) == nullptr)
    options.choice.toolchain = sys::lower(options.choice.toolchain);
  const JobResult& job = choose_job(judged, options.choice);
  const Attempt& attempt = choose_attempt(job, options);
  const Failure* failure =
      options.hang ? nullptr : choose_failure(judged.run, job, attempt, options.choice.check);
  const int line = failure == nullptr ? 0 : failure->log_line;
  const std::string name = options.hang ? "hang.txt" : "gdb.log";
  const auto file = archive::read_attempt_file(judged, attempt, name, options.source.database);
  if (file.text.empty()) explain_missing(judged, attempt, name);
  if (options.path) {
    if (file.path.empty())
      sys::fail("run {} has no directory with that file; leave out --path", judged.run.id);
    report::print(stdout,
                  sys::printable(file.path.native()) + (line > 0 ? fmt::format(":{}\n", line) : "\n"));
    return flags::kPass;
  }

  std::string heading =
      fmt::format("{}: {}, attempt {} of {}, run {}", label_of(job.key()), name_of(job.status),
                  attempt.number, job.attempts.back()->number, judged.run.id);
  heading = sys::printable(heading) + "\n";
  if (failure != nullptr) {
    heading += fmt::format("{}{}\n", line > 0 ? fmt::format("line {}: ", line) : "",
                           sys::printable(sys::shorten(report::headline(*failure), 300)));
  }
  report::print(stderr, heading);
  if (options.context > 0) {
    report::print(stdout, lines_around(file.text, line, options.context));
  } else {
    report::page(sys::printable_lines(file.text) + "\n", std::max(line, 1));
  }
  return flags::kPass;
}

}  // namespace

void add_log(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("log", "Show a job's log, opened at its failure");
  auto& options = flags.keep<Options>();
  flags.option("FILE", "FILE", options.choice.file,
               "A test file, such as gdb.base/break.exp or just break (default: the first that failed)");
  flags.option("RUN", "RUN", options.run,
               "An id, latest (the default), previous, last-green, branch=NAME, a run directory or a .sum");
  options.source.declare(flags);
  flags.command_line_only();
  flags.group("Which log (default: the one that the report shows)");
  flags.option("--toolchain", "NAME", options.choice.toolchain, "The job's toolchain");
  flags.option("--board", "BOARD", options.choice.board, "The job's target board");
  flags.option("--attempt", "N", options.attempt, 1, "The attempt's number");
  flags.option("--check", "NAME", options.choice.check, "Go to the failure of this check");
  flags.flag("--hang", options.hang, "The evidence of a hang, in place of the log");
  flags.group("How to show it");
  flags.option("-C,--context", "N", options.context, 1,
               "Print only N lines before and after the failure, or before the end");
  flags.flag("--path", options.path, "Print only PATH:LINE, for an editor");
  flags.action([&] { return show_log(options); });
}

}  // namespace cli
