#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sys/error.h"

namespace sys {

// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

inline constexpr size_t kMegabyte = 1U << 20U;

// Close-on-exec is always added, so that no test inherits a lock.
Fd open_file(const fs::path& path, int flags);
// Reads from the current position to the end, or `limit` bytes.
std::string read_some(const Fd& fd, size_t limit);
void write_all(int fd, std::string_view data, const fs::path& name);
inline void write_all(const Fd& fd, std::string_view data, const fs::path& name) {
  write_all(fd.get(), data, name);
}

// Refuses a file that is larger than `limit`.
std::string read_file(const fs::path& path, size_t limit = 4096 * kMegabyte);
// A file that a person saved: a UTF-8 byte order mark is dropped, and UTF-16 is refused by name.
std::string read_text(const fs::path& path, size_t limit);
// The first `limit` bytes; empty if the file cannot be read.
std::string read_if_there(const fs::path& path, size_t limit = 16 * kMegabyte);

// The last `limit` bytes, in the same way.
std::string read_tail(const fs::path& path, size_t limit);

// It changes whenever the file does, except within one tick of the file system's clock.
std::string stamp_of(const struct stat& info);

// A file that appears whole at commit(), or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view data);
  void commit();

 private:
  fs::path path_;
  fs::path partial_;
  Fd fd_;
};

void write_file(const fs::path& path, std::string_view data);
void make_directories(const fs::path& path);
// Works across file systems.
void move_path(const fs::path& from, const fs::path& to);
// Also removes what a test made read-only. Never throws.
void remove_tree(const fs::path& path);
// For reading and writing. Unlike access(), this also sees what a device cgroup forbids.
bool can_open(const fs::path& path);
bool is_on_network_mount(const fs::path& path);

// Takes an exclusive lock that ends with the descriptor, and so with its holder. False if it is taken.
bool try_lock(const Fd& fd);

// A private directory that is removed with all that it holds.
class TempDir {
 public:
  explicit TempDir(const fs::path& parent = fs::temp_directory_path());
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() { remove_tree(path_); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Yields the whole lines that another process has appended to a file since the last call.
class LineFollower {
 public:
  explicit LineFollower(const fs::path& path);
  std::string new_lines();

 private:
  Fd fd_;
  std::string partial_;
};

}  // namespace sys
