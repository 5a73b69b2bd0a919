#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "model/run.h"
#include "store/database.h"

namespace archive {

// Tells whether a database has all the results of a run directory.
class StoredCopies {
 public:
  // The database need not exist. `runs` is where the directories lie.
  StoredCopies(const fs::path& database, const fs::path& runs);

  // Whether the run was stored from this directory. A run that was only uploaded to the database is not its
  // own, but that of the machine that it came from.
  bool owns(const std::string& id, const fs::path& directory) const;
  // Throws, with the reason and the cure, unless the directory can go with no result lost.
  void require_copy_of(const fs::path& directory);

 private:
  // The job, the number and the start.
  using AttemptId = std::tuple<model::JobKey, int, double>;
  struct Copy {
    std::set<AttemptId> attempts;
    std::set<model::JobKey> plan;
    // A shard left jobs unrun, so it may be merged again.
    bool lacks_jobs = false;

    bool holds(const model::Run& run) const;
  };

  const Copy& copy_of(const std::string& id);
  void require_merged(const model::Run& shard);

  fs::path path_;
  std::optional<store::Database> database_;
  bool is_beside_runs_ = false;
  // The last one, since the shards of a merge follow each other.
  std::string loaded_id_;
  Copy loaded_;
};

}  // namespace archive
