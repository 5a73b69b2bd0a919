#pragma once

#include "cluster/merge.h"
#include "live/publish.h"
#include "store/run_directory.h"

namespace cluster {

struct MergeRequest {
  // Shards' run directories, or directories that hold them.
  std::vector<fs::path> places;
  model::Labels labels;
  std::optional<model::FailOn> fail_on;
  // Its database, baseline, out and history.
  live::ExecutionOptions execution;
};

// Makes one run of the shards in a new directory, judges it, writes its reports and stores it. The shards
// are left as they are.
model::JudgedRun merge_shards(const MergeRequest& request, const live::ShowVerdict& show);

// Adds the last good replies that the shards could not know.
void add_last_good(Merged& merged, const live::ExecutionOptions& execution);

// Gives the directory the files of the attempts that were taken, as hard links where it can.
void bring_attempt_files(const Merged& merged, const fs::path& directory);

}  // namespace cluster
