#pragma once

#include "cluster/shards.h"
#include "live/plan_run.h"

namespace cluster {

// The file of --timings. A missing file, as from a cold CI cache, gives the run a remark.
model::History read_timings(const fs::path& path, model::Run& run);

// Splits the planned run into `count` shards, balanced by `history` and else by a guess from the files' text.
// The result stands for the first shard.
model::Shard split_run(const live::PlannedRun& planned, int count, const model::History& history);

// Plans one shard of a run. No history of this machine bears on the split, and no database is written.
live::PlannedRun plan_shard(live::RunRequest request, ShardNumber number, const fs::path& timings);

}  // namespace cluster
