#pragma once

#include "live/run_request.h"
#include "model/event.h"

namespace live {

int workers_of(const ExecutionOptions& execution);

// Adds `tries` independent attempts of each planned job to the run, and keeps their files in `directory`. It
// records and stores nothing, and gives no verdict. Throws runner::SetUpError if no test can work.
void experiment(
    model::Run& run, int tries, const ExecutionOptions& execution, const fs::path& directory,
    const model::Listener& listener = [](auto&&...) {});

}  // namespace live
