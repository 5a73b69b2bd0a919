#pragma once

#include <functional>
#include <optional>

#include "codec/json.h"
#include "model/transcript.h"

namespace pages {

// Finds the transcript that an attempt is best set beside, if there is one.
using GoodSource = std::function<std::optional<model::GoodTranscript>(const model::Attempt&)>;

// The two transcripts as rows of exchanges, in sections. Those around the failing exchange of `bad` are open,
// and so is the first whose replies differ. Up to `folded_rows` on each side of them are folded away.
codec::Json side_by_side(const model::Transcript& good, const model::Transcript& bad,
                         std::optional<size_t> failing, size_t folded_rows);

}  // namespace pages
