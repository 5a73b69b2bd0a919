#pragma once

#include "live/publish.h"
#include "live/run_request.h"
#include "model/event.h"

namespace live {

// How a command shows a run.
struct RunObserver {
  // Called once the run directory exists, before the first attempt.
  std::function<void(const model::Run& run, const fs::path& directory)> started = [](auto&&...) {};
  model::Listener listener = [](auto&&...) {};
  // What becomes of the run's tasks on a cluster, a line at a time.
  std::function<void(const std::string& line)> news = [](auto&&...) {};
  ShowVerdict concluded = [](auto&&...) { return 0; };
};

// Makes --deadline end every wait of this process. `exit_code` is for one that it ends with no verdict.
void watch_deadline(const ExecutionOptions& execution, int exit_code);

// Runs a planned run, records it as it goes, judges it, writes its reports and stores it. A shard
// writes only files.
model::JudgedRun execute_run(model::Run run, const ExecutionOptions& execution, const RunObserver& observer);

// The directory of the RUN that is to be resumed.
fs::path directory_to_resume(const std::string& name, const fs::path& database);
// One verdict must not rest on two subjects. Throws if `here` tests something else than the run did.
void require_same_subject(const model::Run& run, const model::Run& here);
// Finishes the run with the settings that it began with. Refuses if what it tests has changed.
model::JudgedRun resume_run(const fs::path& directory, const ExecutionOptions& execution,
                            const RunObserver& observer);

// What runs that are executed elsewhere share with these.

// --out, or the run's place among the others.
fs::path directory_for(const model::Run& run, const ExecutionOptions& execution);
// The sys::steady_time() that leaves time to stop the attempts and write the reports before the deadline.
std::optional<double> stop_time(double deadline);
}  // namespace live
