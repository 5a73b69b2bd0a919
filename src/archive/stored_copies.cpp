#include "archive/stored_copies.h"

#include <algorithm>

#include "store/retention.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "sys/text.h"

namespace archive {

StoredCopies::StoredCopies(const fs::path& database, const fs::path& runs) : path_(database) {
  if (!fs::exists(database)) return;
  database_.emplace(store::Database::for_reading(database));
  std::error_code absent;
  is_beside_runs_ = fs::equivalent(fs::absolute(database).parent_path(), runs / "..", absent);
}

bool StoredCopies::owns(const std::string& id, const fs::path& directory) const {
  const auto recorded = database_ ? store::directory_of_stored(*database_, id) : std::nullopt;
  if (!recorded || recorded->empty()) return false;
  // The runs may have been moved since, or copied together with their database.
  std::error_code error;
  return is_beside_runs_ || fs::equivalent(*recorded, directory, error) ||
         (!fs::exists(*recorded, error) && !error);
}

void StoredCopies::require_copy_of(const fs::path& directory) {
  const model::Run run = store::read_run_directory(directory);
  if (run.shard) return require_merged(run);
  const std::string import = "`dejaroc import " + sys::shell_quote(directory.native()) + "`";
  if (!database_ || !store::has_run(*database_, run.id))
    sys::fail("{} does not have its results; {} stores them", path_, import);
  if (!owns(run.id, directory)) sys::fail("it belongs to another database than {}", path_);
  const Copy& copy = copy_of(run.id);
  if (!copy.holds(run))
    sys::fail("it was resumed, and {} lacks the later results; {} stores them", path_, import);
  for (int index = 1; fs::exists(store::shard_directory(directory, index)); ++index) {
    if (!copy.holds(store::read_run_directory(store::shard_directory(directory, index))))
      sys::fail("its shard {} has results that were not gathered; finish it with --resume", index);
  }
}

void StoredCopies::require_merged(const model::Run& shard) {
  double last_start = shard.started;
  for (const auto& attempt : shard.attempts) last_start = std::max(last_start, attempt.started);
  std::string partial;
  for (const auto& id :
       database_ ? store::runs_spanning(*database_, shard.started, last_start) : sys::Strings()) {
    if (store::directory_of_stored(*database_, id).value_or("").empty() || !copy_of(id).holds(shard))
      continue;
    if (!copy_of(id).lacks_jobs) return;
    partial = id;
  }
  if (!partial.empty())
    sys::fail("it is {} of run {}, which lacks jobs and may be merged again", label_of(*shard.shard),
              partial);
  sys::fail("it is {}, and {} has no merge of it; `dejaroc merge` stores one", label_of(*shard.shard), path_);
}

const StoredCopies::Copy& StoredCopies::copy_of(const std::string& id) {
  if (id == loaded_id_) return loaded_;
  Copy copy;
  if (const auto run = database_ ? store::load_run(*database_, id) : std::nullopt) {
    for (const auto& attempt : run->attempts)
      copy.attempts.emplace(attempt.job, attempt.number, attempt.started);
    for (const auto& job : run->plan) {
      copy.plan.insert(job.key);
      copy.lacks_jobs = copy.lacks_jobs || !job.why_unrun.empty();
    }
  }
  loaded_id_ = id;
  return loaded_ = std::move(copy);
}

bool StoredCopies::Copy::holds(const model::Run& run) const {
  return std::ranges::all_of(run.plan, [&](const model::Job& job) { return plan.contains(job.key); }) &&
         std::ranges::all_of(run.attempts, [&](const model::Attempt& attempt) {
           return attempts.contains({attempt.job, attempt.number, attempt.started});
         });
}

}  // namespace archive
