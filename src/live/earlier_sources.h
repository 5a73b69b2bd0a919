#pragma once

#include "hindsight/sources.h"
#include "live/run_request.h"
#include "model/judgement.h"

namespace live {

// The database and the baseline of a command line. A shard leaves the database to its merge.
hindsight::Sources earlier_sources(const model::Run& run, const ExecutionOptions& execution);

// Judges a finished run that has just been given a baseline, with what that and the database say about it.
model::JudgedRun judged_in_hindsight(archive::FoundRun found, const ExecutionOptions& execution);

}  // namespace live
