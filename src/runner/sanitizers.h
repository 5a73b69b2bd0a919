#pragma once

#include "dejagnu/reading.h"
#include "sys/environment.h"

namespace runner {

// Sends every sanitizer's reports to files in the attempt's scratch directory. The caller's own options
// come last, and so win. `suppressions` may hold NAME.supp for each sanitizer.
void direct_sanitizers(const fs::path& scratch, const fs::path& suppressions, sys::Variables& variables);

// Adds a failure for each distinct report, and lists the files as evidence.
void collect_sanitizer_reports(const fs::path& scratch, const std::vector<dejagnu::Mask>& masks,
                               model::Attempt& attempt);

}  // namespace runner
