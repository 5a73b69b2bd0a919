#pragma once

#include <functional>

#include "live/history_file.h"
#include "live/run_request.h"
#include "model/judgement.h"
#include "store/database.h"

// The end of a run. Its directory is completed and its verdict is shown first, so that no trouble with the
// database, the history file or the server can hide or change them.
namespace live {

// Shows the verdict, and returns the exit code that the command will have.
using ShowVerdict = std::function<int(const model::JudgedRun&)>;

struct Publication {
  ShowVerdict show;
  const ExecutionOptions& execution;
  const HistoryFile& history;
  // A shard is stored only by the merge.
  bool stores = true;
  // What else the database learns from the run.
  std::function<void(const store::Database&, const model::JudgedRun&)> also_store = [](auto&&...) {};
};

// Judges a recorded run, writes its reports and shows its verdict. Then it stores the run, updates the
// history file and uploads, and only warns where one of those fails. A report that cannot be written is
// thrown last.
model::JudgedRun conclude(model::Run run, const fs::path& directory, const Publication& publication);

// Keeps the run's blame in its directory, with new reports, and in the database. It only warns where it
// cannot.
void publish_blame(const model::JudgedRun& judged, const ExecutionOptions& execution);

// For what is written before the verdict, and that the run can do without. It never throws, and hardly waits.
void store_if_free(const std::function<void()>& store);

}  // namespace live
