#pragma once

#include <string>
#include <vector>

#include "model/judgement.h"

// What a run says when it is set beside an earlier one.
namespace judge {

model::GoodRun as_good_run(const model::Run& run);

// The differences that can explain a failure under this toolchain, for model::SinceGreen. One that only
// follows from another is left out, as the debugger's hash does from its version.
std::vector<model::Difference> telling_differences(const model::Run& green, const model::Run& run,
                                                   const std::string& toolchain);

// Findings::changes.
sys::Strings changes_since_green(const model::Run& run, const model::Judgement& judgement);

// Findings::against_baseline; empty with no baseline.
std::string against_baseline(const model::Run& run, const model::Judgement& judgement);

}  // namespace judge
