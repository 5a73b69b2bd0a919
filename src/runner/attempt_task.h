#pragma once

#include <optional>

#include "gpu/pool.h"
#include "judge/matcher.h"
#include "runner/build_cache.h"
#include "runner/driver.h"

namespace runner {

// What all attempts of a run share.
struct RunContext {
  const model::Settings& settings;
  const sys::Variables& variables;
  const judge::Matcher& matcher;
  Driver& driver;
  gpu::Pool& gpus;
  gpu::LeaseTable& suite_locks;
  BuildCache& builds;
  fs::path scratch_root;
  fs::path run_directory;
  std::function<bool()> stopping;
};

struct Assignment {
  const model::Job* job = nullptr;
  int number = 1;
  int worker = 0;
  int timeout = 0;
  // 0 leaves that of the settings.
  int file_timeout = 0;
  gpu::Placement placement;
  bool alone = false;
  bool confirms_skip = false;
  // Devices that must pass the probe before the attempt starts.
  gpu::Placement probe_first;
  // See Launch.
  sys::Strings tool_check;
  // When the run stops its attempts, on the steady clock.
  std::optional<double> deadline;
};

enum class Activity { computing, waiting, on_gpu };

struct AttemptOutcome {
  model::Attempt attempt;
  // A device that was healthy before this attempt was sick after it.
  bool sickened_gpu = false;
};

using OnActivity = std::function<void(Activity)>;

// One process for a job, whose scratch directory lives as long as this does.
class AttemptTask {
 public:
  virtual ~AttemptTask() = default;
  virtual model::Attempt& attempt() = 0;
  // Lets later attempts build on what it found out, if it was healthy.
  virtual void share_probes() = 0;
  // Makes it the job's attempt: shares what it found out, and moves what is kept to the run directory.
  virtual AttemptOutcome keep() = 0;
};

// Runs the process to its end, in the calling thread.
std::unique_ptr<AttemptTask> run_process(const RunContext& context, const Assignment& assignment,
                                         const OnActivity& on_activity);

}  // namespace runner
