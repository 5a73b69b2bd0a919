#pragma once

#include <map>
#include <set>

#include "sys/error.h"
#include "sys/text.h"

namespace subject {

// Hashes files, each once, and remembers how they stood.
class FileHashes {
 public:
  // Empty for a file that is missing.
  const std::string& of(const fs::path& file);
  // One hash for the contents of these files, whatever their names and order.
  std::string of_all(const std::set<fs::path>& files);
  // One hash for the names, contents and x bits of some files of a directory.
  std::string of_named(const fs::path& directory, const sys::Strings& names);
  std::string of_tree(const fs::path& directory);
  // The same for the files directly in a directory that fit one of the globs. An installed tree has gigabytes
  // of them, so a large one counts by its size and both its ends, where a build id and the symbols lie.
  std::string of_installed(const fs::path& directory, const sys::Strings& globs);

  // Whether each file is as it was when it was read, and has been since this Unix time.
  bool untouched_since(double time) const;

 private:
  struct Entry {
    std::string stamp;
    std::string hash;
    bool executable = false;
  };
  enum class Reading { whole, ends_if_large };
  const Entry& entry_of(const fs::path& file, Reading reading);
  std::string of_listing(const fs::path& directory, const sys::Strings& names, Reading reading);

  std::map<std::pair<std::string, Reading>, Entry> entries_;
};

// The files under a directory, relative to it and sorted, through links. What editors, Python and earlier
// test runs leave there is left out.
sys::Strings files_under(const fs::path& directory);

}  // namespace subject
