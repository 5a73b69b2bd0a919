#pragma once

#include "model/run.h"

namespace model {

// A run is the user's own if their database started it, where it still is.
enum class Provenance { own, foreign };

// A setting of a foreign run that is not applied.
struct UnappliedSetting {
  std::string what;
  std::string value;
};

struct ReproPlan {
  Run run;
  Provenance provenance = Provenance::foreign;
  std::vector<Difference> differences;
  std::vector<UnappliedSetting> withheld;
};

}  // namespace model
