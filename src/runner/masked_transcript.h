#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dejagnu/reading.h"

namespace runner {

// The text of an attempt's model::Transcript; empty if it sent no command. The records say what was sent and
// reported, and the log has the replies.
std::string masked_transcript(std::span<const dejagnu::Record> records, std::string_view log,
                              const std::vector<dejagnu::Mask>& masks, std::string_view file);

// Writes it to the run directory, and gives its hash. A verdict does not need it, so the hash is just empty
// if that fails.
std::string keep_transcript(const std::string& text, const fs::path& run_directory);

}  // namespace runner
