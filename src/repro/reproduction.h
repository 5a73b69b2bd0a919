#pragma once

#include "model/judgement.h"
#include "trends/flakiness.h"

// Whether running a job again showed the failure that it had.
namespace repro {

struct JobChoice {
  // Each may be empty. The file may go by its last part.
  std::string file;
  std::string toolchain;
  std::string board;
  std::string check;
};

// The most urgent first. Throws if a part of the choice fits none, or if the file's name is ambiguous.
std::vector<const model::JobResult*> fitting_jobs(const model::JudgedRun& judged, const JobChoice& choice);

struct RecordedFailure {
  const model::Attempt* attempt = nullptr;
  const model::Failure* failure = nullptr;
};

// The job to run again. It points into the run's judgement.
struct Target {
  const model::JobResult* job = nullptr;
  // The failures to look for, the most telling first; none if the job never failed.
  std::vector<RecordedFailure> failures;
  // How many of its attempts had one of them.
  trends::Rate attempts;
  // Other jobs that fit the choice and failed too.
  std::vector<const model::JobResult*> others;
};

// Prefers a job that failed to one that flaked, and that to one that failed as expected. Throws if none fits,
// or if none failed and no file was named.
Target choose_target(const model::JudgedRun& judged, const JobChoice& choice);

// The more telling ones come first.
enum class RerunOutcome { reproduced, different, passed, skipped };
constexpr auto names_of(RerunOutcome /*tag*/) {
  return std::array{"reproduced", "different", "passed", "skipped"};
}

struct RerunResult {
  RerunOutcome outcome = RerunOutcome::skipped;
  // The new attempt's failure that was sought, or with `different` its most telling one.
  const model::Failure* failure = nullptr;
  // It ran what had failed, and that did not fail.
  bool got_past = false;
  // Why it is `skipped`.
  std::string reason;
};
RerunResult compare_rerun(const Target& target, const model::JobResult& rerun);

// What the tries of a repro came to.
struct Tries {
  model::Tally<RerunOutcome> counts;
  // Those that ran what had failed, and in which it did not fail.
  int got_past = 0;
  bool interrupted = false;
  // The most telling one.
  model::JudgedRun kept;
  RerunResult rerun_result;

  // Of the tries that were not skipped.
  trends::Rate rate() const {
    return {counts[RerunOutcome::reproduced], counts.total() - counts[RerunOutcome::skipped]};
  }
};

// Of the run's entries, those that applied to the job, made to apply to it anywhere.
model::ExpectationList entries_for_rerun(const model::Run& run, const model::JobKey& job);

// How likely one try is to show the failure; 1 for a steady one. `history` is the job's flake rate.
double chance_of_failure(const trends::Rate& attempts, const trends::Rate& history);
inline constexpr int kMostTries = 200;
// How many tries must pass before the failure, were it there, would have shown 99 times in 100.
int tries_needed(double chance);

}  // namespace repro
