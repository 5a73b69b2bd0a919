#pragma once

#include "model/run.h"
#include "store/database.h"

// What one run leaves for the planning of the next.
namespace store {

model::History load_history(const Database& database);
// Replaces what is known of these jobs, and keeps the rest.
void update_history(const Database& database, const model::History& history);

// The id of the newest run that had a reusable result under this hash of a job's inputs.
std::optional<std::string> find_reusable(const Database& database, const std::string& key);
// Keys under which a job has since failed or flaked are forgotten.
void update_reusable(const Database& database, const std::string& run_id, const sys::Strings& good_keys,
                     const sys::Strings& bad_keys);

}  // namespace store
