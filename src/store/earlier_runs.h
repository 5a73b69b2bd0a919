#pragma once

#include <optional>
#include <string>

#include "store/earlier_results.h"

// Finds the run that another is best compared with. It is the newest earlier one that fits, on the compared
// run's own branch, else on its base branch, else on any. It is never a repro or another pull request's.
namespace store {

// Runs always share a toolchain and a board. The rest is the flags, the check type and the kind of GPU.
enum class Likeness { same_configuration, any_other };

enum class Wanted { any, green };

// A green run is one that passed under all the configurations that it shares. A run that decided one of the
// compared jobs, and that did not fail it if it is to be green, goes before any other.
std::optional<std::string> earlier_run(const Database& database, const ComparedRun& compared, Wanted wanted,
                                       Likeness likeness = Likeness::same_configuration);

// Whether one of the jobs passed in that run, or failed only as expected.
bool passed_any(const Database& database, const std::string& run, const std::set<model::JobKey>& jobs);

struct GoodResult {
  std::string run;
  // A hash.
  std::string transcript;
};

// The last run in which the job passed, or failed only as expected, and which has its transcript.
std::optional<GoodResult> last_good_result(const Database& database, const ComparedRun& compared,
                                           const model::JobKey& job, Likeness likeness);

}  // namespace store
