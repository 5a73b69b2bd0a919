#pragma once

#include <optional>
#include <vector>

#include "model/attempt.h"
#include "model/transcript.h"

// Compares the transcript of an attempt that failed with that of one that went well.
namespace judge {

// For each exchange of `bad`, the one of `good` that has the same command at the same place, in rising order.
// The checks that both report say which places are the same.
std::vector<std::optional<size_t>> align(const model::Transcript& good, const model::Transcript& bad);

// The place in the attempt's own transcript of each failure's command.
std::vector<std::optional<size_t>> exchanges_of_failures(const model::Attempt& attempt,
                                                         const model::Transcript& own);

// Fills the attempt's `parting`, and the `last_good` of its failures, as far as the transcripts tell.
void add_last_good(model::Attempt& attempt, const model::Transcript& own, const model::Transcript& good,
                   const model::GoodRun& run);

}  // namespace judge
