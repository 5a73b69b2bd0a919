#pragma once

#include "runner/live_records.h"

namespace runner {

// Fills in the attempt from all that its process has left, and returns its masked transcript.
std::string read_results(const RunContext& context, const Launch& launch, LiveRecords& heard,
                         const sys::Exit& exit, model::Attempt& attempt);

}  // namespace runner
