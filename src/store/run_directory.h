#pragma once

#include "model/event.h"
#include "sys/files.h"

// The run directory is the record of a run; docs/reference/formats.md describes its files.
namespace store {

bool is_run_directory(const fs::path& directory);
// Reads a run that is finished, under way or killed. A torn last line is ignored.
model::Run read_run_directory(const fs::path& directory);

// All of it but the attempts, the baseline and the events.
model::Run read_header(const fs::path& directory);

// Only the directory of a run on Slurm has this file.
inline constexpr const char* kSlurmRecord = "slurm.json";
// Where a run on a cluster keeps the run directories of its shards, which count from 1.
inline fs::path shards_directory(const fs::path& directory) { return directory / "shards"; }
inline fs::path shard_directory(const fs::path& directory, int index) {
  return shards_directory(directory) / std::to_string(index);
}

// How far a reader has come in a run that is under way.
struct ReadPosition {
  size_t attempts = 0;
  size_t events = 0;
};
// Adds the attempts and events that came after the bookmark to `run`, and moves the bookmark on.
void read_news(const fs::path& directory, ReadPosition& position, model::Run& run);

// Keeps any Recorder out while the result lives. Nothing if one is in the directory now.
std::optional<sys::Fd> lock_if_idle(const fs::path& directory);

// Appends to a run directory as things happen, and keeps other writers out of it.
class Recorder {
 public:
  // Claims a new or empty directory, and writes all that the run holds so far.
  static Recorder create(const fs::path& directory, const model::Run& run);
  // Goes on with an earlier run. Read the run only after this.
  static Recorder reopen(const fs::path& directory);

  void record(const model::Event& event);
  void record(const model::Attempt& attempt);
  // For what is learnt after the start. The header must not hold what was recorded as an event.
  void replace_header(const model::Run& run) const;
  void replace_baseline(const model::Run& run) const;

 private:
  explicit Recorder(fs::path directory);

  fs::path directory_;
  sys::Fd attempts_;
  sys::Fd events_;
};

// For the process whose Recorder is in the directory.
void record_since_green(const fs::path& directory, const model::Run& run);

// For a finished run. Throws if a Recorder is in the directory.
void record_blame(const fs::path& directory, const model::Run& run);

// Points the link `latest` beside the directory at it.
void mark_latest(const fs::path& directory);

}  // namespace store
