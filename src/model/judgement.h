#pragma once

#include "model/run.h"

// What the judge makes of a run. These values point into the Run, which must outlive them.
namespace model {

// Stored by position in the database: only append.
enum class Status { not_run, failed, flaky, expected, skipped, fixed, passed };
constexpr auto names_of(Status /*tag*/) {
  return std::array{"not-run", "failed", "flaky", "expected", "skipped", "fixed", "passed"};
}

enum class Verdict { pass, fail, incomplete };
constexpr auto names_of(Verdict /*tag*/) { return std::array{"pass", "fail", "incomplete"}; }

struct JudgedFailure {
  const Failure* failure = nullptr;
  std::string signature;
  const Expectation* expectation = nullptr;
  bool in_baseline = false;
  // It came after an unexpected crash or timeout of the same attempt, and is probably its effect.
  bool follows = false;
  // A sentence on the entry that comes closest to covering it, and on what differs; empty if none is close.
  std::string near_miss;

  bool unexpected() const { return expectation == nullptr; }
};

struct JobResult {
  const Job* job = nullptr;
  Status status = Status::not_run;
  // Also those that count for nothing.
  std::vector<const Attempt*> attempts;
  // The attempt whose checks stand for the job, and its failures.
  const Attempt* deciding = nullptr;
  std::vector<JudgedFailure> failures;
  // For a flaky job: the first attempt that failed, and its failures.
  const Attempt* cleared = nullptr;
  std::vector<JudgedFailure> cleared_failures;
  // The place among shown_failures() of the one that best explains the job.
  size_t lead = 0;
  // Why it is skipped or not run.
  std::string reason;
  // What its retries showed: "fails only on GPU 2".
  std::string finding;
  // The names of the checks that failed in one of its attempts and passed in another.
  sys::Strings racy;
  // Checks that passed in the baseline and did not run now: those that are lost, and those that an edit of
  // the file may have removed.
  int lost_passes = 0;
  int removed_passes = 0;
  // It makes the verdict `fail`.
  bool fails_run = false;
  // It was left out, or it skipped something and entries declare all that it skipped.
  bool may_skip = false;

  const JobKey& key() const { return job->key; }
  const std::vector<JudgedFailure>& shown_failures() const {
    return status == Status::flaky ? cleared_failures : failures;
  }
  // Null if the job has no failure.
  const JudgedFailure* leading_failure() const {
    return lead < shown_failures().size() ? &shown_failures()[lead] : nullptr;
  }
  bool reused() const { return deciding != nullptr && !deciding->reused_from.empty(); }
};

struct ToolchainResult {
  std::string name;
  Verdict verdict = Verdict::pass;
  Tally<Outcome> checks;
  Tally<Status> jobs;
};

// An expectation that applied to at least one job of the plan.
struct ExpectationUse {
  const Expectation* expectation = nullptr;
  int matched_jobs = 0;
  // Set from two weeks before it expires; negative once it has.
  std::optional<int> days_left;
};

struct Judgement {
  Verdict verdict = Verdict::pass;
  // Why the verdict is not `pass`, a sentence each.
  sys::Strings reasons;
  std::vector<ToolchainResult> toolchains;
  // Sorted by key.
  std::vector<JobResult> jobs;
  std::vector<ExpectationUse> expectations;
  // "shard 2/8", if the verdict speaks for no more than that.
  std::string only;
};

using JobResults = std::vector<const JobResult*>;

// Failed jobs whose leading failures have one signature.
struct Problem {
  std::string signature;
  JobResults jobs;
};

struct ReasonGroup {
  std::string reason;
  JobResults jobs;
};

// What there is to say about a judgement. Reports, the database and the server only read it.
struct Findings {
  // What changed since the last green run, a sentence each.
  sys::Strings changes;
  // With a baseline, one sentence on what the run added, fixed and lost.
  std::string against_baseline;
  // Jobs that were under way, or hung, when the run was stopped.
  JobResults cut_off;
  // Those that fail the run first, then the largest first.
  std::vector<Problem> problems;
  // The most common reason first.
  std::vector<ReasonGroup> skipped;
  std::vector<ReasonGroup> not_run;
  // For each toolchain, the files that fail under it and that pass under every other.
  std::map<std::string, sys::Strings> exclusive_failures;
  // How many builds the build cache saved; empty if none went through it.
  std::string builds;
  // What to know about the machine and the lists: sick GPUs, known symptoms, expiring entries, remarks.
  sys::Strings notices;

  const std::vector<ReasonGroup>& by_reason(Status status) const {
    return status == Status::skipped ? skipped : not_run;
  }
};

// A run with its judgement. It can be moved, which keeps the pointers good, but not copied.
struct JudgedRun {
  JudgedRun() = default;
  JudgedRun(JudgedRun&&) = default;
  JudgedRun& operator=(JudgedRun&&) = default;

  Run run;
  Judgement judgement;
  Findings findings;
  // As the user would type it; empty if the run is only in the database.
  fs::path directory;
};

}  // namespace model
