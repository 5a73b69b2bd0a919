#pragma once

#include "model/run.h"
#include "store/database.h"

// Tells the runs that were started with this database from those that came from elsewhere. An import, a merge
// and an upload have a location too, but no seal.
namespace store {

// Call it when the run's directory has just been made.
void seal_run(const Database& database, const model::Run& run, const fs::path& directory);

// Whether this is the very directory that was sealed, with the settings and variables that it had then.
bool is_sealed(const Database& database, const model::Run& run, const fs::path& directory);

}  // namespace store
