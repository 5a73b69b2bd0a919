#pragma once

#include "archive/upkeep_report.h"
#include "store/retention.h"

namespace archive {

struct GcRequest {
  fs::path database;
  // Holds the run directories.
  fs::path runs;
  store::Retention retention;
  bool dry_run = false;
};

// Removes old run directories, and old logs from the database. A directory goes only if it lies directly in
// `runs`, is named after the run that it holds, is not in use, belongs to the database, and all its results
// are there. No run is added to the database.
GcResult collect_garbage(const GcRequest& request);

}  // namespace archive
