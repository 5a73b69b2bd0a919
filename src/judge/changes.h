#pragma once

#include <string>
#include <vector>

#include "model/judgement.h"

// What a run says when it is set beside an earlier one.
namespace judge {

model::GoodRun as_good_run(const model::Run& run);

// Leaves out each that only follows from another, as the debugger's hash does from its version.
std::vector<model::Difference> without_effects(const std::vector<model::Difference>& all);

// Each value has about `limit` bytes at most, and still shows where it parts from the other.
model::Difference shortened(model::Difference one, size_t limit);

// The differences that can explain a failure under this toolchain, for model::SinceGreen.
std::vector<model::Difference> telling_differences(const model::Run& green, const model::Run& run,
                                                   const std::string& toolchain);

// Findings::changes.
sys::Strings changes_since_green(const model::Run& run, const model::Judgement& judgement);

// Findings::against_baseline; empty with no baseline.
std::string against_baseline(const model::Run& run, const model::Judgement& judgement);

}  // namespace judge
