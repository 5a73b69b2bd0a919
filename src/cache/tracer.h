#pragma once

#include "cache/footprint.h"

namespace cache {

struct TracedBuild {
  // As wait() gives it.
  int status = 0;
  std::string messages;
};

// Runs the build to its end as this process's only child, on a terminal of its own, whose output is passed
// on. Nothing if it cannot be traced; it has then been stopped, and must be run in the plain way.
std::optional<TracedBuild> trace(const Build& build, Footprint& footprint);

// Replaces this process with the build's.
[[noreturn]] void become(const Build& build);

}  // namespace cache
