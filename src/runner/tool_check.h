#pragma once

#include "runner/attempt_task.h"
#include "runner/tool_fault.h"

// One tiny real attempt shows whether tests can work under a toolchain and a board: it builds a program,
// starts the debugger, runs to a breakpoint and uses the debugger's Python.
namespace runner {

// The job only lends its toolchain, its board, and a file for runtest to find.
std::optional<ToolFault> try_tools(const RunContext& context, const model::Job& job,
                                   const sys::Strings& languages = {"c"});

// Before the first of these jobs. Throws a SetUpError with the cause and the cure. It leaves out launchers
// and unknown boards, where a set-up that works may fail the check, and where it may take long.
void require_working_tools(const RunContext& context, const std::vector<const model::Job*>& jobs,
                           int workers);

struct ToolsAtTheEnd {
  // A tool that broke during the run gives the same "no" each time that it is asked, so these had skips or
  // probes that cannot be believed.
  std::vector<model::BrokenTools> broken;
  // What explains the failures behind a launcher, or on an unknown board.
  sys::Strings remarks;
};
ToolsAtTheEnd check_tools_at_the_end(const RunContext& context, const model::Run& run, int workers);

}  // namespace runner
