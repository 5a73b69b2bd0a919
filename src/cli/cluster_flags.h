#pragma once

#include "app/slurm_run.h"
#include "cli/flags.h"

// The flags of `run` that spread it over machines.
namespace cli {

struct ClusterOptions {
  std::string shard;
  app::SlurmRequest slurm;
  int slurm_retries = 0;
};

void add_cluster_flags(Flags& flags, ClusterOptions& options);

// Completes the options once all flags are read, and refuses those that contradict each other.
void settle(const Flags& flags, ClusterOptions& options, app::Conduct& conduct);

}  // namespace cli
