#pragma once

#include <set>

#include "model/run.h"
#include "store/database.h"

namespace store {

// A run for which earlier results are sought.
struct ComparedRun {
  std::string id;
  // Tells the same shards, merged before under another id.
  double started = 0;
  // With none, there is nothing to compare.
  std::vector<model::Configuration> configurations;
  // Empty if they are not known.
  std::set<model::JobKey> jobs;
  // Its labels of these names.
  std::string pull_request;
  std::string base_branch;
};
ComparedRun compared_run(const model::Run& run);

struct Earlier {
  // Else any.
  std::optional<std::string> branch;
  // Leaves out the runs that began after it.
  bool only_older = false;
  // Leaves out the newest run's other jobs, which are otherwise there to show what the compared run lacks.
  bool only_its_jobs = false;
};

// Job by job, the deciding attempt of the newest run that decided it: never a pull request, a repro or the
// compared run. They come as the newest of those runs, in which an attempt of another is marked as reused.
// Nothing if no run has any of the configurations.
std::optional<model::Run> earlier_results(const Database& database, const ComparedRun& compared,
                                          const Earlier& which);

// Takes out the attempts of older runs for jobs that the compared run does not have.
void keep_needed(model::Run& results, const ComparedRun& compared);

}  // namespace store
