#pragma once

#include "runner/attempt_task.h"
#include "runner/sandbox.h"

namespace runner {

// Owns what a RunContext refers to. The run and the matcher must outlive it.
class RunResources {
 public:
  RunResources(const model::Run& run, const judge::Matcher& matcher, const fs::path& scratch,
               const fs::path& run_directory, int workers, const CacheOptions& cache,
               std::function<bool()> stopping)
      : tools_sandbox_(run.settings, scratch, "tools"),
        variables_(tools_sandbox_.tool_variables()),
        driver_(make_driver(run.settings, variables_, scratch)),
        gpus_(run, variables_, scratch, workers),
        suite_locks_(scratch / "locks"),
        builds_(cache, run.settings),
        context_{run.settings, variables_, matcher, *driver_,      gpus_,
                 suite_locks_, builds_,    scratch, run_directory, std::move(stopping)} {}

  const RunContext& context() const { return context_; }

 private:
  Sandbox tools_sandbox_;
  sys::Variables variables_;
  std::unique_ptr<Driver> driver_;
  gpu::Pool gpus_;
  gpu::LeaseTable suite_locks_;
  BuildCache builds_;
  RunContext context_;
};

}  // namespace runner
