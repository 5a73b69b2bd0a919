#pragma once

#include "sys/files.h"

namespace runner {

// Where attempts work: --scratch if it is given, else TMPDIR if the suite can take its path.
fs::path scratch_parent(const fs::path& given);

// A new, private directory, which is removed with this object. Debug information names directories, so the
// same user gets the same path for the same purpose each time. If that is taken, it gets the next in a
// series.
class ClaimedDirectory {
 public:
  ClaimedDirectory(const fs::path& parent, std::string_view purpose);
  ClaimedDirectory(const ClaimedDirectory&) = delete;
  ClaimedDirectory& operator=(const ClaimedDirectory&) = delete;
  ~ClaimedDirectory();

  const fs::path& path() const { return path_; }
  // Moves it to a path of no meaning, so that the next one can have its own.
  void step_aside();

 private:
  // Locked for as long as the directory is in use.
  sys::Fd claim_;
  sys::TempDir aside_;
  fs::path path_;
};

// A run's scratch directory. Before it, those that killed runs of this user left beside it are removed.
class RunScratch : public ClaimedDirectory {
 public:
  RunScratch(const fs::path& given, const fs::path& suite);
};

}  // namespace runner
