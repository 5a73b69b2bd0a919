#pragma once

#include "model/judgement.h"

namespace live {

// The file of --history: durations and recent failures, small enough for a CI cache.
class HistoryFile {
 public:
  // An empty path or a missing file has no history. A cache must not turn CI red, so a file that cannot be
  // read only gives a complaint, and is then left as it is.
  explicit HistoryFile(fs::path path);

  const model::History& jobs() const { return jobs_; }
  const std::string& complaint() const { return complaint_; }
  void update(model::History newer) const;

 private:
  fs::path path_;
  model::History jobs_;
  std::string complaint_;
};

// Adds what `more` says about jobs that `history` lacks. A flake in either counts.
void add_history(model::History& history, const model::History& more);

// What a run says about each job that it decided.
model::History history_of(const model::JudgedRun& judged);

}  // namespace live
