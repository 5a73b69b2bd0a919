#pragma once

#include "sys/files.h"

namespace runner {

// Where attempts work: --scratch if it is given, else TMPDIR if the suite can take its path.
fs::path scratch_parent(const fs::path& given);

// A run's scratch directory. Making one also removes those that killed runs of this user left beside it.
class RunScratch {
 public:
  explicit RunScratch(const fs::path& given);

  const fs::path& path() const { return directory_.path(); }

 private:
  // Locked for as long as the directory is in use.
  sys::Fd claim_;
  sys::TempDir directory_;
};

}  // namespace runner
