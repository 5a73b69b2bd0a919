#pragma once

#include "store/database.h"
#include "trends/timeline.h"

// Questions about many runs, answered from the index of their judgements. Repro runs are left out of all.
namespace store {

// Which stored results to look at. An empty field, or 0, leaves none out.
struct Window {
  std::string toolchain;
  std::string board;
  std::string branch;
  // Only the newest so many runs of the branch.
  int last_runs = 0;
};

// The stored files that the text names: itself, else those that end with it, with or without ".exp".
sys::Strings files_named(const Database& database, const std::string& text);

// A file's results, newest first.
std::vector<trends::PastResult> file_history(const Database& database, const std::string& file,
                                             const Window& window = {});

// The jobs that have flaked, ranked. A flake is a failure that a retry cleared, or one that another run with
// the same commit label, tested facts and configuration did not have. Reused, spoiled and interrupted
// attempts are no tries.
std::vector<trends::FlakyJob> flaky_jobs(const Database& database, const Window& window = {});

// How often one job has flaked, by the same rules.
trends::Rate flake_rate(const Database& database, const model::JobKey& job);

}  // namespace store
