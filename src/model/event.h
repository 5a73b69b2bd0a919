#pragma once

#include <functional>
#include <variant>

#include "model/judgement.h"

// The one stream that the runner emits, always from the thread that called it. The screen and the run
// directory only consume it.
namespace model {

struct AttemptFinished {
  const Attempt* attempt = nullptr;
  // The job as it stands with this attempt.
  const JobResult* result = nullptr;
  bool will_run_again = false;
};

struct GpuFellSick {
  const SickGpu* gpu = nullptr;
};

struct ProbePassed {};

// True from the start of the attempts until the tools have been checked at their end.
struct ToolCheckDue {
  bool due = false;
};

struct ToolsBroke {
  const BrokenTools* tools = nullptr;
};

struct Surveyed {
  const Facts* facts = nullptr;
};

struct Remarked {
  std::string text;
};

// No more attempts will start. An empty reason takes back that of an earlier, resumed part of the run.
struct Stopped {
  std::string reason;
};

// Sent at least once a second.
struct Progress {
  size_t done = 0;
  size_t total = 0;
  std::vector<JobKey> running;
  std::optional<double> seconds_left;
};

using Event = std::variant<AttemptFinished, GpuFellSick, ProbePassed, ToolCheckDue, ToolsBroke, Surveyed,
                           Remarked, Stopped, Progress>;
using Listener = std::function<void(const Event&)>;

}  // namespace model
