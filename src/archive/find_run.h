#pragma once

#include "model/judgement.h"
#include "store/database.h"
#include "store/earlier_results.h"

namespace archive {

inline constexpr const char* kDefaultDatabase = ".dejaroc/db.sqlite";
inline constexpr const char* kDefaultRuns = ".dejaroc/runs";

struct FoundRun {
  model::Run run;
  // Empty if it is a .sum, or only in the database.
  fs::path directory;
};

// Reads what the user calls RUN: a run directory, a .sum, a URL, or one of the names of store/run_names.h.
// The directory wins over the database's copy, since it also holds a run that was killed. A .sum is not
// stored: it gets the database's list `default`, and its path as the label `sum`. No database is created.
FoundRun find_run(const std::string& name, const fs::path& database, const store::ComparedRun& compared = {});

// Relative to the working directory if it lies inside it.
fs::path as_typed(const fs::path& path);

}  // namespace archive
