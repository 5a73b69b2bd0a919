#pragma once

#include "model/run.h"

// Whether two shards are parts of one run. Paths, devices and workers may differ between their machines;
// nothing that bears on the results may.
namespace cluster {

struct Trait {
  // Completes "it differs in ...".
  std::string name;
  std::string value;
  // The value is a hash, and not worth showing.
  bool opaque = false;

  bool operator==(const Trait&) const = default;
};
using Traits = std::vector<Trait>;

// The run must be a shard. Causes come before their effects.
Traits traits_of(const model::Run& shard);

// "it differs in the debugger (GNU gdb 13.1, not GNU gdb 16.3)"; empty if they are equal.
std::string difference(const Traits& own, const Traits& wanted);

}  // namespace cluster
