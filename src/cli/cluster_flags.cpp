#include "cli/cluster_flags.h"

namespace cli {

void add_cluster_flags(flags::Flags& flags, ClusterOptions& options) {
  cluster::Resources& resources = options.slurm.resources;
  flags.group("Shards and Slurm");
  flags.option("--shard", "I/N", options.shard,
               "Run part I of N, and write only files; `merge` joins the parts");
  flags.option("--timings", "FILE", options.slurm.timings,
               "Balance the shards by this file of --history; every shard needs the same");
  flags.option("--slurm", "N", options.slurm.shards, 1, "Submit N shards as a job array, and merge them");
  flags.option("--slurm-partition", "NAME", resources.partition, "The partition (default: the cluster's)");
  flags.option("--slurm-account", "NAME", resources.account, "The account to charge");
  flags.option("--slurm-time", "TIME", resources.time, "The limit for one task, as sbatch takes it");
  flags.option("--slurm-gpus", "[TYPE:]N", resources.gpus, "GPUs for each task; -j gives its CPUs");
  flags.options("--slurm-option", "OPTION", resources.options, flags::Flags::Many::repeated,
                "For sbatch, such as --slurm-option=--mem=16G; may be repeated");
  flags.option("--slurm-retries", "N", options.slurm_retries, 0,
               "How often a shard whose task ended early starts again (default: 3)");
}

void settle(const flags::Flags& flags, ClusterOptions& options, live::ExecutionOptions& execution) {
  cluster::SlurmRequest& slurm = options.slurm;
  slurm.resources.cpus = execution.workers;
  if (flags.given("--slurm-retries")) slurm.retries = options.slurm_retries;
  if (flags.given("--resume")) return;

  const bool sharded = flags.given("--shard");
  if (sharded && slurm.shards > 0)
    sys::fail<sys::UsageError>("--slurm makes its own shards; leave out --shard");
  if (execution.reuse && (sharded || slurm.shards > 0))
    sys::fail<sys::UsageError>("--reuse needs the database, which shards do not use; leave it out");
  // A config file may hold these for the runs that do want them.
  for (const auto& name : flags.typed()) {
    if (name.starts_with("--slurm-") && slurm.shards == 0)
      sys::fail<sys::UsageError>("{} needs --slurm N", name);
    if (name == "--timings" && !sharded && slurm.shards == 0)
      sys::fail<sys::UsageError>("--timings needs --shard I/N or --slurm N; a single run takes --history");
  }
  // A shard that changed the timings would make the next one split differently.
  const auto real = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); };
  if (sharded && !execution.history.empty() && !slurm.timings.empty() &&
      real(execution.history) == real(slurm.timings))
    execution.history.clear();
}

}  // namespace cli
