#include "live/experiment.h"

#include "live/execute_run.h"
#include "runner/scheduler.h"
#include "runner/scratch.h"
#include "sys/machine.h"
#include "sys/signals.h"

namespace live {

int workers_of(const ExecutionOptions& execution) {
  return execution.workers > 0 ? execution.workers : sys::usable_cpus();
}

void experiment(model::Run& run, int tries, const ExecutionOptions& execution, const fs::path& directory,
                const model::Listener& listener) {
  sys::catch_stop_signals();
  const runner::RunScratch scratch(execution.scratch, run.settings.suite);
  runner::execute(run,
                  {.workers = workers_of(execution),
                   .deadline = stop_time(execution.deadline),
                   .scratch = scratch.path(),
                   .run_directory = fs::absolute(directory),
                   .cache = execution.cache,
                   .tries = tries},
                  listener);
}

}  // namespace live
