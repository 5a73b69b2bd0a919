#pragma once

#include "blame/laboratory.h"

namespace blame {

// Answers for every failed job of the bad run, in the order of its problems. `good.judged` may be null.
std::vector<model::Blame> find_blame(const Origin& good, const Origin& bad,
                                     const live::ExecutionOptions& execution,
                                     const Laboratory::OnTrial& on_trial);

}  // namespace blame
