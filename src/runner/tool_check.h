#pragma once

#include "runner/attempt_task.h"

namespace runner {

// A tool that broke during the run gives the same "no" each time that it is asked. So at the end, each
// toolchain that skipped something or asked a probe must still build a trivial program, on each of those
// boards, and the debugger must run it. Returns those that did not.
std::vector<model::BrokenTools> check_tools(const RunContext& context, const model::Run& run, int workers);

}  // namespace runner
