#pragma once

#include "hindsight/sources.h"
#include "live/run_request.h"

namespace live {

// The database and the baseline of a command line. A shard leaves the database to its merge.
hindsight::Sources earlier_sources(const model::Run& run, const ExecutionOptions& execution);

}  // namespace live
