#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/triage.h"
#include "trends/causes.h"

// The index of the stored results, in the form that trends/causes.h takes. For this folder only.
namespace store {

struct Trails {
  // Oldest first.
  sys::Strings run_ids;
  size_t incomplete_runs = 0;
  std::map<int64_t, std::string> files;
  // It asks the database, which must outlive it.
  trends::Past past;
  // By file. Their signatures are those of the release that stored each run.
  std::vector<trends::Trail> trails;

  model::JobKey job_of(const trends::Trail& trail) const;
  trends::DatedRun run_at(size_t place) const { return {run_ids[place], past.started[place]}; }
};

Trails read_trails(const Database& database, const TriageQuery& query);

}  // namespace store
