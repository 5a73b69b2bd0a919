#pragma once

#include "model/run.h"
#include "xfail/list_edits.h"

// Entries that can never match, since their file was renamed, removed or mistyped.
namespace xfail {

// The `file` of each entry that is no test file of the suite, or is a glob that fits none. Sorted.
sys::Strings files_missing_from(const fs::path& suite, const Entries& entries);

// Sets `missing_files` from the entries whose conditions hold in the run, if its suite is at hand.
void note_missing_files(model::Run& run);

// The suite of the newest stored run that a list of this name judged; empty if that is not at hand.
fs::path suite_last_judged_by(const fs::path& database, const std::string& list);

}  // namespace xfail
