#pragma once

#include <optional>
#include <vector>

#include "store/database.h"

namespace store {

// Which runs keep their files. A run loses them when it is past either limit.
struct Retention {
  std::optional<int> newest;
  // A Unix time.
  std::optional<double> started_since;

  // `place` is 0 for the newest run.
  bool keeps(int place, double started) const {
    return (!newest || place < *newest) && (!started_since || started >= *started_since);
  }
};

struct OldLogs {
  std::vector<int64_t> runs;
  uint64_t bytes = 0;
};

OldLogs find_old_logs(const Database& database, const Retention& retention);
// Their results, failures and excerpts stay. The file shrinks if much of it is then unused.
void drop_logs(const Database& database, const OldLogs& logs);

}  // namespace store
