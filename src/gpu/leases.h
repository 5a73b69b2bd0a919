#pragma once

#include <list>
#include <mutex>

#include "sys/files.h"
#include "sys/text.h"

namespace gpu {

// Exclusive use of named things, through lock files that the kernel frees when their holder dies. Runs that
// share the directory respect each other; within one run, requests are served in order.
class LeaseTable {
 public:
  explicit LeaseTable(fs::path directory);

 private:
  friend class Lease;
  fs::path directory_;
  std::mutex mutex_;
  std::list<const sys::Strings*> queue_;
};

// A place in the queue, and then the lease itself, until it is destroyed.
class Lease {
 public:
  enum class Turn { last, first };

  Lease(LeaseTable& table, sys::Strings names, Turn turn = Turn::last);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  // Never blocks. True once all the names are held.
  bool try_take();

 private:
  LeaseTable& table_;
  sys::Strings names_;
  std::vector<sys::Fd> files_;
  size_t held_ = 0;
};

}  // namespace gpu
