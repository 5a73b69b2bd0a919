#pragma once

#include <string_view>
#include <vector>

#include "model/attempt.h"

// Names of checks that GDB's suite objects to, since two runs cannot be compared by them.
namespace model {

// Without one last part in parentheses, which GDB's tools take for extra information.
std::string_view without_extra(std::string_view name);

// These point into the attempt, and are as many as GDB's library would count.
struct NameFaults {
  // For each name that is used more than once, its second check.
  std::vector<const Check*> duplicates;
  // Each check whose name holds the suite's directory, or the one that it ran in.
  std::vector<const Check*> paths;
};

// It goes by the checks, so it also works for a library that does not look at names.
NameFaults name_faults(const Attempt& attempt);

}  // namespace model
