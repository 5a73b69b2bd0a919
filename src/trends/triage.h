#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trends/causes.h"

// The answer to "what should be fixed first?"
namespace trends {

struct DatedRun {
  std::string id;
  double started = 0;
};

struct AffectedJob {
  model::JobKey key;
  // In the last run in which it had the cause.
  model::Status status = model::Status::failed;
  DatedRun run;
};

struct ExplainedCause {
  std::string signature;
  Urgency urgency;
  Cost cost;
  // The first few, as in Cause::jobs.
  std::vector<AffectedJob> affected;
  // Those under which it is as urgent as it is; none if all runs had the same one.
  std::set<model::Configuration> configurations;
  // Of the first job, if today's rules still see a failure there.
  std::optional<model::Failure> example;
  // As in Onset, and how the two runs differ: what was tested comes first.
  DatedRun since;
  std::optional<DatedRun> without;
  std::vector<model::Difference> changed;
  DatedRun last_seen;
  // From the newest of its runs that was blamed.
  sys::Strings blame;
  // From the entries that cover its failures.
  std::string owner;
  std::string bug;
  std::string reason;
};

struct Triage {
  // How many were looked at.
  size_t runs = 0;
  // Of those. A job that hung until the end of a run has no result, and so no cause.
  size_t incomplete_runs = 0;
  // Of all causes, and not only those below.
  model::Tally<CauseState> present;
  size_t gone = 0;
  std::vector<ExplainedCause> causes;

  size_t total() const { return present.total() + gone; }
};

}  // namespace trends
