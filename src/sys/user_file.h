#pragma once

#include <string_view>

#include "sys/files.h"

// The one way to write a file that a user has named. Our own files, in a run directory or a scratch
// directory, take write_file, which follows no link that it finds there.
namespace sys {

enum class FileUse { data, program };

// Replaces the content of the file that the path leads to, whole or not at all, and syncs it. The file keeps
// its mode, owner and ACL, and a read-only one is refused. A device or a pipe is written to. A file that
// cannot be replaced, such as a mount point or another user's, is overwritten once there is room for all of
// the content.
void save_user_file(const fs::path& path, std::string_view content, FileUse use = FileUse::data);
void copy_to_user_file(const fs::path& from, const fs::path& to);

// Throws now what save_user_file would throw later for want of a directory or of permission.
void require_writable(const fs::path& path);

// A file that others read as it grows.
class UserStream {
 public:
  enum class Start { empty, at_end };
  UserStream(fs::path path, Start start);
  void write(std::string_view data) const;

 private:
  fs::path path_;
  Fd fd_;
};

// Keeps out the other editors of a file, which need not exist yet. Hold it from reading to saving.
class EditLock {
 public:
  explicit EditLock(const fs::path& path);

 private:
  Fd fd_;
};

}  // namespace sys
