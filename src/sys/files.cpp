#include "sys/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>

#include "sys/hash.h"
#include "sys/sparse_copy.h"
#include "sys/text.h"

namespace sys {

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Fd open_file(const fs::path& path, int flags) {
  Fd fd(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!fd) fail_errno((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path);
  return fd;
}

std::string read_some(const Fd& fd, size_t limit) {
  std::string data;
  std::array<char, 65536> buffer;
  while (data.size() < limit) {
    const ssize_t got = read(fd.get(), buffer.data(), std::min(buffer.size(), limit - data.size()));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) break;
    data.append(buffer.data(), got);
  }
  return data;
}

void write_all(int fd, std::string_view data, const fs::path& name) {
  while (!data.empty()) {
    const ssize_t written = ::write(fd, data.data(), data.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_errno("write", name);
    data.remove_prefix(written);
  }
}

std::string read_file(const fs::path& path, size_t limit) {
  const Fd fd = open_file(path, O_RDONLY);
  if (fs::is_directory(path)) fail("cannot read {}: it is a directory", path);
  if (!fs::is_regular_file(path) || fs::file_size(path) <= limit) {
    std::string data = read_some(fd, limit + 1);
    if (data.size() <= limit) return data;
  }
  fail("{} is larger than the limit of {} MB", path, limit / kMegabyte);
}

std::string read_text(const fs::path& path, size_t limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("{} is saved as UTF-16; save it as UTF-8", path);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string read_if_there(const fs::path& path, size_t limit) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return fd ? read_some(fd, limit) : std::string();
}

std::string read_tail(const fs::path& path, size_t limit) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!fd) return {};
  // For a shorter file this fails, and leaves the position at its start.
  lseek(fd.get(), -static_cast<off_t>(limit), SEEK_END);
  return read_some(fd, limit);
}

std::string stamp_of(const struct stat& info) {
  return fmt::format("{:x} {:x} {:x} {:x}.{:x} {:x}.{:x}", info.st_dev, info.st_ino, info.st_size,
                     info.st_mtim.tv_sec, info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)),
      partial_(fmt::format("{}.{}.part", path_, random_hex(8))),
      fd_(open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (!fd_) fail_errno("write", path_);
}

AtomicFile::~AtomicFile() {
  if (fd_) unlink(partial_.c_str());
}

void AtomicFile::write(std::string_view data) { write_all(fd_, data, path_); }

void AtomicFile::commit() {
  if (rename(partial_.c_str(), path_.c_str()) != 0) fail_errno("write", path_);
  fd_ = Fd();
}

void write_file(const fs::path& path, std::string_view data) {
  AtomicFile file(path);
  file.write(data);
  file.commit();
}

void make_directories(const fs::path& path) {
  if (path.empty()) return;
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("cannot create the directory {}: {}", path, error.message());
}

void move_path(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV) fail_errno("write", to);
  const auto status = fs::symlink_status(from);
  if (fs::is_directory(status)) {
    make_directories(to);
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(from, unreadable)) {
      move_path(entry.path(), to / entry.path().filename());
    }
  } else if (fs::is_symlink(status)) {
    fs::copy_symlink(from, to);
  } else if (fs::is_regular_file(status) && access(from.c_str(), R_OK) == 0) {
    copy_sparse(from, to);
  }
  remove_tree(from);
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error || !fs::is_directory(fs::symlink_status(path, error))) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
    remove_tree(entry->path());
  }
  fs::remove(path, error);
}

bool can_open(const fs::path& path) { return static_cast<bool>(Fd(open(path.c_str(), O_RDWR | O_CLOEXEC))); }

bool is_on_network_mount(const fs::path& path) {
  // NFS, Lustre, GPFS, BeeGFS, Ceph, CIFS, SMB2, AFS, PanFS, 9P, and FUSE, as for sshfs and object stores.
  constexpr std::array<uint32_t, 11> kMagic = {0x6969,     0x0BD00BD0, 0x47504653, 0x19830326,
                                               0x00C36400, 0xFF534D42, 0xFE534D42, 0x5346414F,
                                               0xAAD7AAEA, 0x01021997, 0x65735546};
  fs::path existing = fs::absolute(path);
  struct statfs info {};
  while (statfs(existing.c_str(), &info) != 0 && existing.has_relative_path()) {
    existing = existing.parent_path();
  }
  return has(kMagic, static_cast<uint32_t>(info.f_type));
}

bool try_lock(const Fd& fd) {
  // Lustre without the flock option has no locks at all; that must not read as "taken".
  return flock(fd.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

TempDir::TempDir(const fs::path& parent) {
  std::string name = parent / "dejaroc-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_errno("create a scratch directory in", parent);
  path_ = name;
}

LineFollower::LineFollower(const fs::path& path) : fd_(open_file(path, O_RDONLY)) {}

std::string LineFollower::new_lines() {
  for (std::string more; !contains(partial_, "\n") && !(more = read_some(fd_, kMegabyte)).empty();)
    partial_ += more;
  const size_t end = partial_.rfind('\n') + 1;
  std::string whole = partial_.substr(0, end);
  partial_.erase(0, end);
  return whole;
}

}  // namespace sys
