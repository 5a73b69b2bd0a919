#pragma once

#include "model/judgement.h"

namespace judge {

// Gives each unexpected failure that an entry nearly covers its `near_miss`. An entry that lists the check
// is near if its spelling is, whatever else differs. Any other entry is near if just one thing differs.
void note_near_misses(const model::Run& run, model::Judgement& judgement);

}  // namespace judge
