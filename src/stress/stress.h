#pragma once

#include "live/run_request.h"
#include "model/event.h"
#include "stress/findings.h"

namespace stress {

// With so many tries, a race of one in ten shows 99 times in 100.
inline constexpr int kUsualTries = 44;

struct Plan {
  model::Run run;
  std::vector<Mode> modes;
  // In each mode.
  int tries = kUsualTries;
};

struct ExplainedFinding : Finding {
  // The command with both replies, as far as they are known.
  model::Failure exchange;
  // Of the bad try; empty if it was not kept.
  fs::path log;
};

struct Result {
  // Findings point into these.
  std::map<Mode, model::Run> runs;
  std::vector<ExplainedFinding> findings;
  // The jobs that tested nothing in any try, each with the reason.
  std::vector<std::pair<model::JobKey, std::string>> untested;
  size_t checks = 0;
  // Every try was made.
  bool is_whole = true;
};

struct Observer {
  std::function<void(Mode, const model::Run&)> mode_ended;
  model::Listener listener;
};

// Of the tries, only those that show a finding are kept, in a run for each mode. `flaky` learns of the races.
Result stress(const Plan& plan, const live::ExecutionOptions& execution, const Observer& observer);

}  // namespace stress
