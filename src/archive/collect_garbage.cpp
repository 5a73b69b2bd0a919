#include "archive/collect_garbage.h"

#include "archive/import_results.h"
#include "store/run_directory.h"

namespace archive {
namespace {

using Directory = GcResult::Directory;

// A directory gets this ending before it is emptied, so that a killed gc leaves no half of a run.
constexpr std::string_view kDoomed = ".dejaroc-removed";

struct Candidate {
  fs::path path;
  double started = 0;
  bool is_shard = false;
};

uint64_t size_of(const fs::path& directory) {
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(directory, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    std::error_code gone;
    const uint64_t size = entry->is_symlink(gone) ? 0 : entry->file_size(gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

// Slurm's tasks outlive the process that submitted them, and hold no lock while they wait in the queue.
void require_no_slurm_task(const fs::path& directory) {
  if (!fs::exists(directory / store::kSlurmRecord)) return;
  if (!fs::exists(directory / "report.json"))
    sys::fail("its Slurm tasks may be at work; finish it with --resume");
  for (int index = 1; fs::exists(store::shard_directory(directory, index)); ++index) {
    if (!store::lock_if_idle(store::shard_directory(directory, index)))
      sys::fail("a dejaroc is running in its shard {}", index);
  }
}

class Collector {
 public:
  explicit Collector(const GcRequest& request) : request_(request), result_{.dry_run = request.dry_run} {}

  GcResult collect() {
    const auto candidates = find_candidates();
    for (size_t place = candidates.size(); place-- > 0;) {
      if (request_.retention.keeps(static_cast<int>(place), candidates[place].started)) continue;
      Directory& directory = result_.directories.emplace_back(Directory{candidates[place].path});
      try {
        remove_run(candidates[place], directory);
      } catch (const std::runtime_error& error) {
        directory.kept_because = error.what();
      }
    }
    const fs::path latest = request_.runs / "latest";
    if (!request_.dry_run && fs::is_symlink(latest) && !fs::exists(latest)) fs::remove(latest);
    if (fs::exists(request_.database)) {
      const store::Database database(request_.database);
      const store::OldLogs logs = store::find_old_logs(database, request_.retention);
      result_.runs_with_logs = static_cast<int>(logs.runs.size());
      result_.log_bytes = logs.bytes;
      if (!request_.dry_run) store::drop_logs(database, logs);
    }
    return std::move(result_);
  }

 private:
  // Newest first.
  std::vector<Candidate> find_candidates() {
    std::vector<Candidate> candidates;
    if (!fs::is_directory(request_.runs)) return candidates;
    for (const auto& entry : fs::directory_iterator(request_.runs)) {
      const fs::path& path = entry.path();
      if (entry.is_symlink() || !entry.is_directory()) continue;
      if (path.native().ends_with(kDoomed)) {
        result_.directories.push_back({path, size_of(path)});
        if (!request_.dry_run) sys::remove_tree(path);
        continue;
      }
      try {
        const model::Run run = store::read_header(path);
        if (run.id != path.filename()) sys::fail("it is not named after its run, {}", run.id);
        candidates.push_back({path, run.started, run.shard.has_value()});
      } catch (const sys::Error& error) {
        result_.directories.push_back({.path = path, .kept_because = error.what()});
      }
    }
    std::ranges::sort(candidates, [](auto& a, auto& b) {
      return std::tie(a.started, a.path) > std::tie(b.started, b.path);
    });
    return candidates;
  }

  void remove_run(const Candidate& run, Directory& directory) const {
    const auto lock = store::lock_if_idle(directory.path);
    if (!lock) sys::fail("a dejaroc is running in it");
    require_no_slurm_task(directory.path);
    directory.bytes = size_of(directory.path);
    if (request_.dry_run) return;
    // A run that was killed, or that had another --db, is nowhere else. A shard is stored by its merge.
    if (!run.is_shard) import_results(store::Database(request_.database), directory.path, {});
    const fs::path doomed = directory.path.native() + std::string(kDoomed);
    fs::rename(directory.path, doomed);
    sys::remove_tree(doomed);
  }

  const GcRequest& request_;
  GcResult result_;
};

}  // namespace

GcResult collect_garbage(const GcRequest& request) { return Collector(request).collect(); }

}  // namespace archive
