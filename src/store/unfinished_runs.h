#pragma once

#include <vector>

#include "store/run_names.h"

namespace store {

// The runs that began and were never stored, since they are under way or were killed. Newest first.
std::vector<Location> unfinished_runs(const Database& database);

}  // namespace store
