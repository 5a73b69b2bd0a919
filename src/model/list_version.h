#pragma once

#include "model/expectation.h"

namespace model {

// One step in the life of a list of expectations.
struct ListVersion {
  std::string name;
  std::string version;
  double time = 0;
  std::string author;
  std::string reason;
  size_t entries = 0;
  // Against the version before it. An entry that changed is in both.
  std::vector<Expectation> removed;
  std::vector<Expectation> added;

  bool changed() const { return !removed.empty() || !added.empty(); }
};

}  // namespace model
