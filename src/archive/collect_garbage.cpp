#include "archive/collect_garbage.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>

#include "archive/stored_copies.h"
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
  bool is_repro = false;
};

// The holes of a core do not count.
uint64_t size_of(const fs::path& directory) {
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(directory, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    struct stat info {};
    if (lstat(entry->path().c_str(), &info) == 0 && S_ISREG(info.st_mode))
      bytes += std::min<uint64_t>(info.st_size, info.st_blocks * S_BLKSIZE);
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

void remove_doomed(const fs::path& directory) {
  sys::remove_tree(directory);
  if (fs::exists(directory)) sys::fail("some files in {} cannot be removed", directory);
}

void remove_directory(const fs::path& directory) {
  const fs::path doomed = directory.native() + std::string(kDoomed);
  int result = rename(directory.c_str(), doomed.c_str());
  if (result != 0 && (errno == ENOSPC || errno == EDQUOT)) {
    // Even a new name can need room. The record of the run is not in its subdirectories.
    for (const auto& entry : fs::directory_iterator(directory)) {
      if (entry.is_directory()) sys::remove_tree(entry);
    }
    result = rename(directory.c_str(), doomed.c_str());
  }
  if (result != 0) sys::fail_errno("remove", directory);
  remove_doomed(doomed);
}

class Collector {
 public:
  explicit Collector(const GcRequest& request) : request_(request), result_{.dry_run = request.dry_run} {}

  // The directories go first, since that needs no room, and makes some for the database.
  GcResult collect() {
    remove_old_directories();
    if (!fs::exists(request_.database)) return std::move(result_);
    const store::OldContent old =
        store::find_old_content(store::Database::for_reading(request_.database), request_.retention);
    try {
      if (!request_.dry_run) store::drop_content(request_.database, old);
      result_.runs_with_logs = static_cast<int>(old.runs.size());
      result_.log_bytes = old.bytes;
      result_.uploads = old.uploads.size();
    } catch (const std::runtime_error& error) {
      result_.error = store::message_of(error);
    }
    return std::move(result_);
  }

 private:
  void remove_old_directories() {
    StoredCopies copies(request_.database, request_.runs);
    // Only the database's own runs count, so nothing else pushes one out. A shard has the place of its merge.
    std::map<bool, int> newer;
    std::vector<fs::path> due;
    for (const auto& run : find_candidates()) {
      if (!request_.retention.keeps(newer[run.is_repro], run.started)) due.push_back(run.path);
      if (copies.owns(run.path.filename(), run.path)) ++newer[run.is_repro];
    }
    std::ranges::reverse(due);
    for (const auto& path : due) {
      try_to_remove(path, [&] {
        const auto lock = store::lock_if_idle(path);
        if (!lock) sys::fail("a dejaroc is running in it");
        require_no_slurm_task(path);
        copies.require_copy_of(path);
        if (!request_.dry_run) remove_directory(path);
      });
    }
    const fs::path latest = request_.runs / "latest";
    if (!request_.dry_run && fs::is_symlink(latest) && !fs::exists(latest)) unlink(latest.c_str());
  }

  void try_to_remove(const fs::path& path, const std::function<void()>& remove) {
    Directory& directory = result_.directories.emplace_back(Directory{path, size_of(path)});
    try {
      remove();
    } catch (const std::runtime_error& error) {
      directory.kept_because = error.what();
    }
  }

  // Newest first.
  std::vector<Candidate> find_candidates() {
    std::vector<Candidate> candidates;
    if (!fs::is_directory(request_.runs)) return candidates;
    for (const auto& entry : fs::directory_iterator(request_.runs)) {
      const fs::path& path = entry.path();
      if (entry.is_symlink() || !entry.is_directory()) continue;
      if (path.native().ends_with(kDoomed)) {
        try_to_remove(path, [&] {
          if (!request_.dry_run) remove_doomed(path);
        });
        continue;
      }
      try {
        const model::Run run = store::read_header(path);
        if (run.id != path.filename()) sys::fail("it is not named after its run, {}", run.id);
        candidates.push_back({path, run.started, run.shard.has_value(), run.origin == model::Origin::repro});
      } catch (const sys::Error& error) {
        result_.directories.push_back({.path = path, .kept_because = error.what()});
      }
    }
    std::ranges::sort(candidates, [](auto& a, auto& b) {
      return std::tie(a.started, a.is_shard, a.path) > std::tie(b.started, b.is_shard, b.path);
    });
    return candidates;
  }

  const GcRequest& request_;
  GcResult result_;
};

}  // namespace

GcResult collect_garbage(const GcRequest& request) { return Collector(request).collect(); }

}  // namespace archive
