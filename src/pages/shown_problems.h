#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "pages/run_summary.h"

// Which of a run's failed jobs its page shows.
namespace pages {

inline constexpr size_t kMostProblems = 100;
inline constexpr size_t kJobsPerProblem = 12;

// Whether a failed job has lost passes, or has an unexpected failure that the baseline, if any, lacks.
bool is_beyond_baseline(const model::JobResult& job);

// The failed jobs, by their problems' places.
using ProblemRows = std::vector<std::vector<const JobRow*>>;
ProblemRows problems_among(const std::vector<JobRow>& jobs);

// The files that must be judged for the page: those of all failed jobs, unless they are too many. Then the
// jobs that may be new come first, and each problem gets one before any gets another. Only then is `earlier`
// called, for the jobs of the run before.
std::set<std::string> files_to_judge(const std::vector<JobRow>& jobs,
                                     const std::function<std::vector<JobRow>()>& earlier);

}  // namespace pages
