#pragma once

#include "hindsight/sources.h"
#include "model/judgement.h"

namespace hindsight {

// Fills Run::since_green, and the findings that follow from it, for each toolchain that is not green. The
// green run is the database's or the baseline, whichever is newer, and failing those one with other flags.
// Where the run names one already, that stays unless the database has a newer one.
void add_since_green(model::JudgedRun& judged, Sources sources);

}  // namespace hindsight
