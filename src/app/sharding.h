#pragma once

#include "app/plan_run.h"
#include "cluster/shards.h"

namespace app {

// The file of --timings. A missing file, as from a cold CI cache, gives the run a remark.
model::History read_timings(const fs::path& path, model::Run& run);

// Splits the planned run into `count` shards, balanced by `history` and else by a guess from the files' text.
// The result stands for the first shard.
model::Shard split_run(const PlannedRun& planned, int count, const model::History& history);

// Plans one shard of a run. No history of this machine bears on the split, and no database is written.
PlannedRun plan_shard(RunRequest request, cluster::ShardNumber number, const fs::path& timings);

}  // namespace app
