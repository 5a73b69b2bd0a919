#pragma once

#include "model/judgement.h"

namespace report {

// junit.xml, with a test case for each job and not for each check: GitLab keeps only the first of two equal
// names, check names repeat, and it reads at most 30 MB. Earlier attempts are Jenkins's flakyFailure and
// rerunFailure. A run that is not green for a reason of its own gets a failing case that says so.
std::string junit_report(const model::JudgedRun& judged);

}  // namespace report
