#pragma once

#include "app/run_request.h"
#include "cluster/merge.h"
#include "store/run_directory.h"

namespace app {

struct MergeRequest {
  // Shards' run directories, or directories that hold them.
  std::vector<fs::path> places;
  model::Labels labels;
  std::string baseline;
  std::optional<model::FailOn> fail_on;
  // Its database, out and history.
  Conduct conduct;
};

// Makes one run of the shards in a new directory, judges it, writes its reports and stores it. The shards
// are left as they are.
model::JudgedRun merge_shards(const MergeRequest& request);

// Gives the directory the files of the attempts that were taken, as hard links where it can.
void bring_attempt_files(const cluster::Merged& merged, const fs::path& directory);

}  // namespace app
