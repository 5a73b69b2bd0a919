#pragma once

#include <map>
#include <set>

#include "sys/error.h"
#include "sys/text.h"

namespace runner {

// Hashes files, each once, and remembers how they stood.
class FileHashes {
 public:
  // Empty for a file that is missing.
  const std::string& of(const fs::path& file);
  // One hash for the contents of these files, whatever their names and order.
  std::string of_all(const std::set<fs::path>& files);
  // One hash for the names and contents of some files of a directory.
  std::string of_named(const fs::path& directory, const sys::Strings& names);
  std::string of_tree(const fs::path& directory);

  // Whether each file is as it was when it was read, and has been since this Unix time.
  bool untouched_since(double time) const;

 private:
  struct Entry {
    std::string stamp;
    std::string hash;
  };
  std::map<std::string, Entry> entries_;
};

// The files under a directory, relative to it and sorted, through links. What editors, Python and earlier
// test runs leave there is left out.
sys::Strings files_under(const fs::path& directory);

}  // namespace runner
