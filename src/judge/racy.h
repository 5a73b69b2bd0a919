#pragma once

#include <vector>

#include "model/judgement.h"

namespace judge {

struct AttemptFailures {
  const model::Attempt* attempt = nullptr;
  const std::vector<model::JudgedFailure>* failures = nullptr;
};

// The names of the checks that failed in one of a job's attempts and passed in another on the same kind of
// GPU, each once. XFAIL and KFAIL count as failing. What only follows from a failure that itself comes and
// goes is left out.
sys::Strings racy_checks(const std::vector<AttemptFailures>& attempts);

}  // namespace judge
