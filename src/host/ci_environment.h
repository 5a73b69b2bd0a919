#pragma once

#include "model/expectation.h"
#include "sys/environment.h"

namespace host {

// The labels commit, branch, tag, runner and url, from GitHub Actions, GitLab CI or Jenkins; and
// pull_request, from those and other systems, for any run that may have tested code that is on no branch yet.
model::Labels ci_labels(const sys::Variables& variables);

// The variables that may be stored and shown. CI keeps its secrets in the others.
sys::Variables recordable_variables(const sys::Variables& variables);

}  // namespace host
