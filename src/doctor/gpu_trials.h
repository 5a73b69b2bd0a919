#pragma once

#include <vector>

#include "model/diagnosis.h"
#include "model/run.h"
#include "sys/environment.h"

namespace doctor {

struct GpuTrials {
  const model::Settings& settings;
  sys::Variables variables;
  // The built probe; empty if there is none.
  fs::path program;
  // Whether the debugger has amd-dbgapi, so that its attaching to the runtime is tried too.
  bool debug = false;
  model::Severity lack = model::Severity::problem;
};

// Runs the probe, or the user's own, on each device as a run would. A device that a run has leased is left
// alone.
model::Diagnoses try_gpus(const GpuTrials& trials, const std::vector<model::Gpu>& gpus);

}  // namespace doctor
