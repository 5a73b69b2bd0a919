#include "sys/user_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "sys/hash.h"
#include "sys/waiting.h"

namespace sys {
namespace {

// Gives the content a piece at a time, from its start on each call.
using Sink = std::function<void(std::string_view)>;
struct Content {
  size_t size;
  std::function<void(const Sink&)> pour;
};

// Where a path leads.
struct Target {
  fs::path path;
  std::optional<struct stat> found;
  // A device, a pipe, or a descriptor that is open already, as /dev/stdout is.
  bool is_stream = false;
};

Target target_of(const fs::path& named) {
  constexpr int kMostLinks = 40;
  Target target{.path = fs::absolute(named)};
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(target.path, error); ++links) {
    struct statfs system {};
    target.is_stream =
        statfs(target.path.parent_path().c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    if (target.is_stream) break;
    target.path = target.path.parent_path() / fs::read_symlink(target.path);
  }
  struct stat info {};
  if (stat(target.path.c_str(), &info) != 0) {
    if (errno != ENOENT) fail_errno("write", named);
    return target;
  }
  if (S_ISDIR(info.st_mode)) fail("cannot write {}: it is a directory", named);
  target.found = info;
  target.is_stream = target.is_stream || !S_ISREG(info.st_mode);
  return target;
}

Target writable_target(const fs::path& named) {
  Target target = target_of(named);
  if (!target.found) {
    make_directories(target.path.parent_path());
    if (access(target.path.parent_path().c_str(), W_OK) != 0) fail_errno("write", named);
  } else if (!target.is_stream) {
    // Root may write to any file, and means one with no write bit to stay as well.
    if ((target.found->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
      fail("cannot write {}: it is read-only", named);
    if (access(target.path.c_str(), W_OK) != 0) fail_errno("write", named);
  }
  return target;
}

bool take_attributes(const Fd& file, const Target& from) {
  constexpr const char* kAcl = "system.posix_acl_access";
  if (!from.found) return true;
  std::string acl(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(from.path.c_str(), kAcl, acl.data(), acl.size());
  return fchown(file.get(), from.found->st_uid, from.found->st_gid) == 0 &&
         fchmod(file.get(), from.found->st_mode & ALLPERMS) == 0 &&
         (size <= 0 || fsetxattr(file.get(), kAcl, acl.data(), size, 0) == 0);
}

void fill(const Fd& file, const Content& content, FileUse use, const fs::path& named) {
  content.pour([&](std::string_view piece) { write_all(file, piece, named); });
  struct stat info {};
  // Whoever may read a program may run it.
  if (use == FileUse::program && fstat(file.get(), &info) == 0)
    fchmod(file.get(), (info.st_mode & ALLPERMS) | (info.st_mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2U);
  if (ftruncate(file.get(), static_cast<off_t>(content.size)) != 0 || fsync(file.get()) != 0)
    fail_errno("write", named);
}

// False if the file is there and no other can take its place.
bool replace(const Target& target, const Content& content, FileUse use, const fs::path& named) {
  const fs::path partial = target.path.parent_path() / fmt::format(".dejaroc-{}.part", random_hex(8));
  const Fd file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, target.found ? 0600 : 0666));
  if (!file) {
    if (!target.found || (errno != EACCES && errno != EROFS)) fail_errno("write", named);
    return false;
  }
  try {
    if (take_attributes(file, target)) {
      fill(file, content, use, named);
      if (rename(partial.c_str(), target.path.c_str()) == 0) return true;
      if (errno != EBUSY) fail_errno("write", named);
    }
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  unlink(partial.c_str());
  return false;
}

void overwrite(const Target& target, const Content& content, FileUse use, const fs::path& named) {
  const Fd file = open_file(target.path, O_WRONLY);
  if (content.size > 0 &&
      fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(content.size)) != 0 &&
      errno != EOPNOTSUPP) {
    fail_errno("write", named);
  }
  fill(file, content, use, named);
}

void save(const fs::path& named, const Content& content, FileUse use) {
  const Target target = writable_target(named);
  if (target.is_stream) {
    const UserStream stream(named, UserStream::Start::at_end);
    content.pour([&](std::string_view piece) { stream.write(piece); });
  } else if (!replace(target, content, use, named)) {
    overwrite(target, content, use, named);
  }
}

bool is_same_file(const Fd& file, const fs::path& path) {
  struct stat held {};
  struct stat named {};
  return fstat(file.get(), &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

}  // namespace

void save_user_file(const fs::path& path, std::string_view content, FileUse use) {
  save(path, {content.size(), [&](const Sink& sink) { sink(content); }}, use);
}

void copy_to_user_file(const fs::path& from, const fs::path& to) {
  const Fd source = open_file(from, O_RDONLY);
  const auto pour = [&](const Sink& sink) {
    lseek(source.get(), 0, SEEK_SET);
    for (std::string piece; !(piece = read_some(source, kMegabyte)).empty();) sink(piece);
  };
  save(to, {fs::file_size(from), pour}, FileUse::data);
}

void require_writable(const fs::path& path) { writable_target(path); }

UserStream::UserStream(fs::path path, Start start) : path_(std::move(path)) {
  const bool empties = !writable_target(path_).is_stream && start == Start::empty;
  const int flags =
      O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (empties ? O_TRUNC : 0);
  // A named pipe cannot be opened until it has a reader.
  for (const Wait wait(INFINITY); !(fd_ = Fd(open(path_.c_str(), flags, 0666)));) {
    if (errno != ENXIO || !fs::is_fifo(path_)) fail_errno("write", path_);
    if (!wait.sleep(0.02)) fail("cannot write {}: nothing reads this pipe", path_);
  }
}

void UserStream::write(std::string_view data) const {
  errno = write_waiting(fd_.get(), data);
  if (errno != 0) fail_errno("write", path_);
}

EditLock::EditLock(const fs::path& path) {
  constexpr double kLongestWait = 120;
  for (const Wait wait(kLongestWait);;) {
    const Target target = writable_target(path);
    if (target.is_stream) return;
    // A file that is not there yet has no lock of its own. NFS locks only what is open for writing.
    const fs::path locked = target.found ? target.path : target.path.parent_path();
    fd_ = open_file(locked, target.found ? O_WRONLY : O_RDONLY);
    // The last holder may have made or replaced the file.
    if (try_lock(fd_) && (target.found ? is_same_file(fd_, locked) : !fs::exists(target.path))) return;
    fd_ = Fd();
    if (!wait.sleep(0.01)) fail("cannot write {}: another process is editing it", path);
  }
}

}  // namespace sys
