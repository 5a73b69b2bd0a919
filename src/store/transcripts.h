#pragma once

#include <optional>
#include <string>

#include "model/transcript.h"
#include "store/earlier_results.h"
#include "store/runs.h"

// Masked transcripts, each stored once by its content.
namespace store {

// The names, as a LogSource takes them, of those that the run's attempts have.
sys::Strings transcript_names(const model::Run& run);
// Its text; empty if it is not stored.
std::string load_transcript(const Database& database, const std::string& hash);
// For this folder, inside a transaction. A text that does not have its hash is left out.
void intern_transcripts(const Database& database, const model::Run& run, const LogSource& files);

// Of the attempt's job, in the good run which the attempt names, or else in the last one. The attempt's own
// run need not be stored. judge/transcripts.h compares the two.
std::optional<model::GoodTranscript> load_good_transcript(const Database& database, const model::Run& run,
                                                          const model::Attempt& attempt);

}  // namespace store
