#pragma once

#include <string>

#include "model/judgement.h"

namespace archive {

struct AttemptFile {
  // Empty if nothing has it.
  std::string text;
  // Empty unless it lies in the run's directory.
  fs::path path;
};

// An attempt's "gdb.log" or "hang.txt", from the run's directory, the log beside a plain .sum, or the
// database.
AttemptFile read_attempt_file(const model::JudgedRun& judged, const model::Attempt& attempt,
                              const std::string& name, const fs::path& database);

}  // namespace archive
