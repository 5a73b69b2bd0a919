#include "gpu/leases.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "model/attempt.h"

namespace gpu {
namespace {

// Other users' runs must be able to lock the same file. In a sticky directory, O_CREAT on a file of theirs
// is refused, so it is tried second. Locks over NFS need a descriptor that is open for writing.
sys::Fd open_lock_file(const fs::path& path) {
  constexpr int kFlags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
  sys::Fd fd(open(path.c_str(), kFlags));
  if (fd) return fd;
  fd = sys::Fd(open(path.c_str(), kFlags | O_CREAT, 0666));
  if (!fd) sys::fail_errno("use the lock file (see --lock-dir)", path);
  fchmod(fd.get(), 0666);
  return fd;
}

}  // namespace

LeaseTable::LeaseTable(fs::path directory) : directory_(std::move(directory)) {}

Lease::Lease(LeaseTable& table, sys::Strings names, Turn turn) : table_(table), names_(std::move(names)) {
  // Everyone takes several in the same order, so nobody deadlocks.
  std::sort(names_.begin(), names_.end());
  const std::lock_guard lock(table_.mutex_);
  if (!fs::exists(table_.directory_)) {
    sys::make_directories(table_.directory_);
    chmod(table_.directory_.c_str(), 01777);
  }
  for (const auto& name : names_)
    files_.push_back(open_lock_file(table_.directory_ / model::path_component(name)));
  table_.queue_.insert(turn == Turn::first ? table_.queue_.begin() : table_.queue_.end(), &names_);
}

Lease::~Lease() {
  const std::lock_guard lock(table_.mutex_);
  table_.queue_.remove(&names_);
}

bool Lease::try_take() {
  const std::lock_guard lock(table_.mutex_);
  // One that holds some of its names must be able to finish, or a request put before it would never be
  // served.
  for (const sys::Strings* earlier : table_.queue_) {
    if (earlier == &names_ || held_ > 0) break;
    if (std::find_first_of(names_.begin(), names_.end(), earlier->begin(), earlier->end()) != names_.end())
      return false;
  }
  while (held_ < files_.size() && sys::try_lock(files_[held_])) ++held_;
  return held_ == files_.size();
}

}  // namespace gpu
