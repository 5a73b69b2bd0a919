#pragma once

#include "cache/entry.h"

namespace cache {

// The cache's directory. Each file in it appears whole and is checked when it is read, so any number of
// processes and machines may share it without a lock.
class Store {
 public:
  explicit Store(const fs::path& directory);

  const FileStates& states() const { return states_; }

  // An entry under this key that still holds. Finding it counts as a use.
  std::optional<Entry> find(const std::string& key, const Build& build) const;
  void forget(const std::string& key) const;
  // Returns the bytes that it took. Throws if it cannot be written.
  size_t put(const std::string& key, const Entry& entry) const;
  // If the files take more than this on the disk, removes those that were used least recently.
  void trim(uintmax_t limit) const;

 private:
  fs::path file_of(const std::string& key, int variant) const;

  fs::path root_;
  FileStates states_;
};

}  // namespace cache
