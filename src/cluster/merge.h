#pragma once

#include "model/run.h"

namespace cluster {

// A record that was offered as a shard.
struct Part {
  fs::path directory;
  model::Run run;
};

struct Merged {
  // It has no id yet.
  model::Run run;
  // The parts that it was made of, by shard.
  std::vector<const Part*> taken;
};

// Makes one run of the largest group of parts that belong together. The jobs of a missing shard are not
// run. A part that is repeated or foreign is left out, and named in the run's gaps. At least one part must
// be a shard.
Merged merge(const std::vector<Part>& parts);

}  // namespace cluster
