#pragma once

#include "model/judgement.h"

namespace dejagnu {

// Writes TOOLCHAIN/gdb.sum and gdb.log under the run's directory from the deciding attempts, laid out as
// one runtest would, so that DejaGnu's and GCC's tools read them. own_sum.h has the lines of a job.
void write_merged_files(const model::Run& run, const model::Judgement& judgement, const fs::path& directory);

// How a Summary words the count of an outcome: "expected passes".
std::string_view summary_words(model::Outcome outcome);

}  // namespace dejagnu
