#pragma once

#include "model/settings.h"

namespace runner {

// GDB's suite counts each core in its working directory as unexpected, since tests put the ones that they
// mean to make elsewhere. Adds a crash for those, unless the attempt has one already.
void note_unexpected_cores(const fs::path& scratch, model::Attempt& attempt);

// Moves what is kept of an attempt to its place in the run directory: always its .sum and .log, and after a
// failure also the side file, evidence, cores, and under outputs/ its build products and command files.
// Adds the cores to the attempt's evidence.
void keep_attempt_files(const fs::path& scratch, const fs::path& run_directory,
                        const model::Settings& settings, model::Attempt& attempt);

}  // namespace runner
