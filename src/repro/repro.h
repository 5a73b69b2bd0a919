#pragma once

#include "live/execute_run.h"
#include "model/repro.h"
#include "repro/replay.h"
#include "repro/reproduction.h"
#include "sys/files.h"

namespace repro {

// Runs a repro's plan, once or many times, and then opens the debugger on what it left.
class Repro {
 public:
  enum class Until { all_tries, reproduced };
  using OnTry = std::function<void(const Tries& so_far, const RerunResult& rerun_result)>;

  // Only with `will_replay` can the commands of a try be given to the debugger again.
  Repro(const model::ReproPlan& plan, const Target& target, live::ExecutionOptions execution,
        bool will_replay);

  // Each try is a run of its own. Only the directory of the most telling one is kept. A first try that is
  // skipped is the last, and so is one that is interrupted.
  const Tries& run(int count, Until until, const OnTry& on_try);

  // The commands of the kept try up to its failure or, if it has none, to the check that failed there.
  Replay plan_replay() const;
  // The kept try, its failure and its directory.
  const model::Run& kept_run() const { return tries_.kept.run; }
  const model::Attempt& kept_attempt() const { return *tries_.kept.judgement.jobs.at(0).deciding; }
  const model::Failure* kept_failure() const { return tries_.rerun_result.failure; }
  fs::path kept_directory() const {
    return fs::absolute(tries_.kept.directory) / directory_of(kept_attempt());
  }
  const fs::path& scratch() const { return scratch_.path(); }
  // Returns when the user leaves the debugger.
  void debug(const Replay& replay) const;

 private:
  const model::ReproPlan& plan_;
  const Target& target_;
  live::ExecutionOptions execution_;
  // For a replay, attempts work under it, so that it is safe to make their paths again.
  sys::TempDir scratch_;
  Tries tries_;
};

std::string repro_script(const model::ReproPlan& plan, const model::Run& original);

// The part of the original's log that leads up to the failure; empty if the log is not to be had.
std::string stored_transcript(const model::JudgedRun& original, const RecordedFailure& recorded,
                              const fs::path& database);

}  // namespace repro
