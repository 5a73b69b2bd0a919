#pragma once

#include "model/judgement.h"

// The files that AMD's script leaves behind, which CI jobs collect.
namespace amd {

// The suite's directory if that is writable, else the run's.
fs::path output_directory(const model::Run& run, const fs::path& run_directory);

// gdb.sum and gdb.log, of the last toolchain.
void leave_sum_and_log(const model::JudgedRun& judged);
// INTO/LABEL/{pass,fail}/gdb.DIR/STEM[.retry-N].{log,status}
void leave_attempt_log(const model::Run& run, const fs::path& run_directory, const model::Attempt& attempt,
                       const fs::path& into);
// The files that failed, ignored or not, as an ignore list.
void write_ignore_list(const model::Judgement& judgement, const fs::path& path);

}  // namespace amd
