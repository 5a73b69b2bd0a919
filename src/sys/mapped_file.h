#pragma once

#include <string_view>

#include "sys/error.h"

namespace sys {

// The text of a file that nobody writes any more, and that may be huge: the system reads it as it is looked
// at, and can take the memory back. It is empty if there is no such regular file.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view text() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace sys
