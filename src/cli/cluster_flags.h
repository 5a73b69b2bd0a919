#pragma once

#include "cluster/slurm_run.h"
#include "flags/flags.h"

// The flags of `run` that spread it over machines.
namespace cli {

struct ClusterOptions {
  std::string shard;
  cluster::SlurmRequest slurm;
  int slurm_retries = 0;
};

void add_cluster_flags(flags::Flags& flags, ClusterOptions& options);

// Completes the options once all flags are read, and refuses those that contradict each other.
void settle(const flags::Flags& flags, ClusterOptions& options, live::ExecutionOptions& execution);

}  // namespace cli
