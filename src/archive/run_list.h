#pragma once

#include <string>
#include <vector>

#include "store/dashboard.h"

// The runs that a database knows, for `dejaroc runs`.
namespace archive {

struct ListedRun {
  store::RunRow row;
  // It is under way or was killed, so the row has no verdict, time or counts.
  bool unfinished = false;
  bool latest = false;
  std::string debugger;
  sys::Strings toolchains;
  // As the user would type it; empty if it is gone.
  fs::path directory;
};

struct RunList {
  // Newest first.
  std::vector<ListedRun> runs;
  // With those beyond the limit.
  size_t total = 0;
};

// An empty branch means any.
RunList list_runs(const store::Database& database, const std::string& branch, size_t limit);

}  // namespace archive
