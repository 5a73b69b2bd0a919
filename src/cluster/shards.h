#pragma once

#include "model/run.h"

namespace cluster {

inline constexpr int kMostShards = 1000;

struct ShardNumber {
  // From 1.
  int index = 1;
  int count = 1;
};

// Reads the I/N of --shard.
ShardNumber parse_shard_number(std::string_view text);

using Split = std::vector<std::vector<model::Job>>;

// Puts each job into exactly one of `count` shards, longest first into the lightest. GPU jobs are spread
// before the others, since devices are scarcer than cores. The result depends on nothing but the set of
// jobs and their seconds; each shard is sorted by key.
Split split_plan(std::vector<model::Job> plan, const std::map<model::JobKey, double>& seconds, int count);

// The part of a run that has not begun which falls to the shard, in the run's order.
model::Run shard_of(const model::Run& whole, model::Shard shard);

}  // namespace cluster
