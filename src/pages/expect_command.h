#pragma once

#include <string>

#include "judge/entry_maker.h"

namespace pages {

// The shell command that adds the job's unexpected failures to the list that judged the run; with `only`,
// just that failure and what follows from it. `run_name` is a RUN.
std::string expect_command(const model::Run& run, const judge::EntryMaker& maker, const model::JobResult& job,
                           const model::JudgedFailure* only, const std::string& run_name);

}  // namespace pages
