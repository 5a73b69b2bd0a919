#pragma once

#include <optional>
#include <string>

#include "judge/matcher.h"
#include "model/judgement.h"

namespace judge {

// Why these jobs do not do for a run that must use a GPU; nothing if they do. One job that passed a check
// under the suite's lock on a healthy device answers for all. Failing that, each GPU job must answer for
// itself: it passed on such a device, or entries declare its skips.
std::optional<std::string> gpu_shortfall(const model::JobResults& jobs, const Matcher& matcher);

}  // namespace judge
