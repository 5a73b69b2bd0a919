#pragma once

#include "model/attempt.h"
#include "model/settings.h"
#include "sys/environment.h"

namespace runner {

// Why a trivial program could not be built and debugged.
struct ToolFault {
  enum class Part { runtest, compiler, board, debugger, program, python };
  Part part = Part::runtest;
  std::string cause;
  std::string cure;
  // In the run directory.
  fs::path log;
};

// Reads an attempt of harness/dejagnu/tool_check.exp. Nothing if it passed, or if the suite's library lacks
// what it takes to try. `scratch` is where it worked.
std::optional<ToolFault> tool_fault_in(const model::Attempt& attempt, std::string_view log,
                                       const model::Settings& settings, const sys::Variables& variables,
                                       const fs::path& scratch);
// The same, without reading the log.
bool shows_tool_fault(const model::Attempt& attempt);

}  // namespace runner
