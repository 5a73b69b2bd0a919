#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/database.h"

namespace store {

// Which runs keep their files. A run loses them when it is past either limit.
struct Retention {
  std::optional<int> newest;
  // A Unix time.
  std::optional<double> started_since;
  // Uploads that are past a limit go whole, and not only their logs.
  bool removes_uploads = false;

  // `place` is 0 for the newest run, and for the newest repro: repros are counted apart.
  bool keeps(int place, double started) const {
    return (!newest || place < *newest) && (!started_since || started >= *started_since);
  }
};

struct OldContent {
  // Those whose logs go, and the size of the logs.
  std::vector<int64_t> runs;
  uint64_t bytes = 0;
  std::vector<int64_t> uploads;
  // An earlier gc left much of the file unused, since it was killed or lacked the room.
  bool should_shrink = false;
};

// It spares the newest upload of each configuration, and its newest green one, so each RUN name keeps its
// meaning.
OldContent find_old_content(const Database& database, const Retention& retention);
// A run that loses only its logs keeps its results, failures and excerpts. The file shrinks. It works beside
// a server, and on a full disk, where it begins with the spare room.
void drop_content(const fs::path& database, const OldContent& old);

// Even deleting from a database takes room. This sets some aside in FILE-spare, if the disk has enough.
void keep_spare_room(const fs::path& database);

// The directory that a stored run had, which is empty for an upload. Nothing if the run is not stored.
std::optional<fs::path> directory_of_stored(const Database& database, const std::string& id);
// The stored runs that began by `from` and lasted until `to`, newest first. The merge of a shard is among
// those that span it.
std::vector<std::string> runs_spanning(const Database& database, double from, double to);

}  // namespace store
