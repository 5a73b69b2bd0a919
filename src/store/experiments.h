#pragma once

#include "store/history.h"

// What `dejaroc blame` and `dejaroc stress` have found.
namespace store {

// For this folder, inside a transaction.
void index_blame(const Database& database, int64_t sequence, const model::Run& run);
// Puts the run's blame into its stored copy, if there is one.
void save_blame(const Database& database, const model::Run& run);
// The sentences of the newest run that has any for this signature, and that started no earlier than `since`.
sys::Strings newest_blame(const Database& database, const std::string& signature, double since);

// The run must be stored.
void save_stressed(const Database& database, const std::string& run, const model::JobKey& job,
                   const trends::Rate& rate);
// A job may come several times. Those from before `since` are left out.
std::vector<trends::FlakyJob> stressed_jobs(const Database& database, const Window& window, double since);

}  // namespace store
