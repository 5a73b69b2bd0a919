#pragma once

#include <string>

#include "sys/error.h"

namespace cache {

// How much of a path a build has seen: only what kind of thing is there, or its contents too.
enum class Depth { kind, contents };

struct FileState {
  enum class Kind { absent, file, directory, other };
  // Of what a link leads to.
  Kind kind = Kind::absent;
  bool is_link = false;
  // Equal for two states that a build cannot tell apart at this depth.
  std::string text;
  // Of a regular file. It changes whenever the file does, once the file is settled.
  std::string stamp;
  bool is_settled = false;
  // It is a text that asks for __DATE__ or its kin.
  bool tells_time = false;
};

// Looks at paths. A compiler is hundreds of megabytes, so the hashes of large files are kept in `memos`.
class FileStates {
 public:
  explicit FileStates(fs::path memos) : memos_(std::move(memos)) {}

  FileState of(const std::string& path, Depth depth) const;

 private:
  std::string remembered_digest(const std::string& path, const std::string& stamp) const;

  fs::path memos_;
};

bool tells_time(std::string_view text);

}  // namespace cache
