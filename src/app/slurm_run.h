#pragma once

#include "app/execute_run.h"
#include "app/plan_run.h"
#include "cluster/slurm.h"

namespace app {

struct SlurmRequest {
  // 0 means that the run is not for Slurm.
  int shards = 0;
  std::optional<int> retries;
  cluster::Resources resources;
  fs::path timings;
};

// Plans a run on a machine whose GPUs say nothing about those of the nodes.
PlannedRun plan_for_slurm(RunRequest request, const SlurmRequest& slurm);

// Submits the run's shards as a job array and follows them; then merges, judges and stores them.
model::JudgedRun run_on_slurm(PlannedRun planned, const RunRequest& request, const SlurmRequest& slurm,
                              const Audience& audience);

bool is_slurm_run(const fs::path& directory);
// Picks up such a run, whether its tasks are still queued or not. Resources that are given replace those
// that it began with.
model::JudgedRun resume_on_slurm(const fs::path& directory, const Conduct& conduct, const SlurmRequest& slurm,
                                 const Audience& audience);

}  // namespace app
