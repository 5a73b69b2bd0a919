#pragma once

#include "model/run.h"

// Whether two shards are parts of one run. Paths, devices and workers may differ between their machines;
// nothing that bears on the results may.
namespace cluster {

struct ShardFact {
  // Completes "it differs in ...".
  std::string name;
  std::string value;
  // The value is a hash, and not worth showing.
  bool opaque = false;

  bool operator==(const ShardFact&) const = default;
};
using ShardFacts = std::vector<ShardFact>;

// The run must be a shard. Causes come before their effects.
ShardFacts facts_of(const model::Run& shard);

// "it differs in the debugger (GNU gdb 13.1, not GNU gdb 16.3)"; empty if they are equal.
std::string difference(const ShardFacts& own, const ShardFacts& wanted);

}  // namespace cluster
