#pragma once

#include "model/settings.h"
#include "sys/environment.h"

namespace host {

// Puts our options for each sanitizer before the user's own, which therefore win. Reports go to files whose
// names begin with `log_path`, or without one to standard error.
void add_sanitizer_options(const model::Settings& settings, const fs::path& log_path,
                           sys::Variables& variables);

// For a tool that is started for a run, but outside any attempt: the attempts' environment with the
// sanitizers' options. A leak is never an error here, since only the tool's answer is wanted.
sys::Variables tool_variables(const model::Settings& settings);

}  // namespace host
