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

struct GoodAndBad {
  model::GoodRun good_run;
  model::Transcript good;
  model::Transcript bad;
};

// The transcript of an attempt of a stored run, and that of the same job in the good run which the attempt
// names, or else in the last one. Nothing unless the database has both. judge/transcripts.h compares them.
std::optional<GoodAndBad> load_good_and_bad(const Database& database, const model::Run& run,
                                            const model::Attempt& attempt);

}  // namespace store
