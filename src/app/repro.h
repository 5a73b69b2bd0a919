#pragma once

#include "app/execute_run.h"
#include "dejagnu/replay.h"
#include "judge/reproduction.h"
#include "model/repro.h"
#include "sys/files.h"

namespace app {

// Runs a repro's plan, once or many times, and then opens the debugger on what it left.
class Repro {
 public:
  enum class Until { all_tries, reproduced };
  using OnTry = std::function<void(const judge::Tries& so_far, const judge::Sequel& sequel)>;

  Repro(const model::ReproPlan& plan, const judge::Quarry& quarry, Conduct conduct);

  // Each try is a run of its own. Only the directory of the most telling one is kept. A first try that is
  // skipped is the last, and so is one that is interrupted.
  const judge::Tries& run(int count, Until until, const OnTry& on_try);

  // The commands of the kept try up to its failure or, if it has none, to the check that failed there.
  dejagnu::Replay plan_replay() const;
  // Returns when the user leaves the debugger.
  void debug(const dejagnu::Replay& replay) const;

 private:
  const model::ReproPlan& plan_;
  const judge::Quarry& quarry_;
  Conduct conduct_;
  // Attempts work under it, so that it is safe to make their paths again for the debugger.
  sys::TempDir scratch_;
  judge::Tries tries_;
};

std::string repro_script(const model::ReproPlan& plan, const model::Run& original);

// The part of the original's log that leads up to the failure; empty if the log is not to be had.
std::string stored_transcript(const model::JudgedRun& original, const judge::Sought& sought,
                              const fs::path& database);

}  // namespace app
