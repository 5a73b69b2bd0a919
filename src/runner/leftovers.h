#pragma once

#include <vector>

#include "sys/process.h"

namespace runner {

// The names of the programs that a test left running, sorted and each once. DejaGnu's own are not among them.
sys::Strings left_by_the_test(const std::vector<sys::Leftover>& leftovers);

}  // namespace runner
