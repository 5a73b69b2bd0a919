#pragma once

#include "judge/matcher.h"
#include "runner/driver.h"
#include "runner/gpu_pool.h"

namespace runner {

// What all attempts of a run share.
struct Workshop {
  const model::Settings& settings;
  const sys::Variables& variables;
  const judge::Matcher& matcher;
  Driver& driver;
  GpuPool& gpus;
  LeaseTable& suite_locks;
  fs::path scratch_root;
  fs::path run_directory;
  std::function<bool()> stopping;
};

struct Assignment {
  const model::Job* job = nullptr;
  int number = 1;
  int worker = 0;
  int timeout = 0;
  Placement placement;
  bool alone = false;
  // Devices that must pass the probe before the attempt starts.
  Placement probe_first;
};

enum class Activity { computing, waiting, on_gpu };

struct AttemptOutcome {
  model::Attempt attempt;
  // A device that was healthy before this attempt was sick after it.
  bool sickened_gpu = false;
};

// Runs one attempt to its end in the calling thread, and moves what is kept to the run directory.
AttemptOutcome run_attempt(const Workshop& workshop, const Assignment& assignment,
                           const std::function<void(Activity)>& on_activity);

}  // namespace runner
