#pragma once

#include "dejagnu/reading.h"

namespace runner {

// Sanitizers write to files of this name and a process id, in the attempt's working directory.
inline constexpr const char* kSanitizerLog = "sanitizer";

// Adds a failure for each distinct report, and lists the files as evidence.
void collect_sanitizer_reports(const fs::path& scratch, const std::vector<dejagnu::Mask>& masks,
                               model::Attempt& attempt);

}  // namespace runner
