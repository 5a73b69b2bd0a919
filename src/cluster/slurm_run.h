#pragma once

#include "cluster/slurm.h"
#include "live/execute_run.h"
#include "live/plan_run.h"

namespace cluster {

struct SlurmRequest {
  // 0 means that the run is not for Slurm.
  int shards = 0;
  std::optional<int> retries;
  Resources resources;
  fs::path timings;
};

// Plans a run on a machine whose GPUs say nothing about those of the nodes.
live::PlannedRun plan_for_slurm(live::RunRequest request, const SlurmRequest& slurm);

// Submits the run's shards as a job array and follows them; then merges, judges and stores them.
model::JudgedRun run_on_slurm(live::PlannedRun planned, const live::RunRequest& request,
                              const SlurmRequest& slurm, const live::RunObserver& observer);

bool is_slurm_run(const fs::path& directory);
// Picks up such a run, whether its tasks are still queued or not. Resources that are given replace those
// that it began with.
model::JudgedRun resume_on_slurm(const fs::path& directory, const live::ExecutionOptions& execution,
                                 const SlurmRequest& slurm, const live::RunObserver& observer);

}  // namespace cluster
