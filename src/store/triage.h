#pragma once

#include <cstdint>
#include <vector>

#include "store/history.h"
#include "trends/triage.h"

namespace store {

struct TriageQuery {
  Window window;
  // The id of the only one to look at, or 0.
  int64_t configuration = 0;
  bool pull_requests = false;
  // Which of the ranked causes to explain.
  size_t offset = 0;
  size_t limit = SIZE_MAX;
  bool only_present = false;
  // They name owners and bugs ahead of the database's own lists, and those ahead of each run's.
  std::vector<model::ExpectationList> lists;
};

// Ranks from the index, and reads the records of only a few jobs of each cause that it explains.
trends::Triage triage(const Database& database, TriageQuery query);

}  // namespace store
