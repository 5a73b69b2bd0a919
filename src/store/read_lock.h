#pragma once

#include <memory>
#include <string>

#include "sys/files.h"

namespace SQLite {
class Database;
}

namespace store {

// A reader of a database in WAL mode normally creates FILE-wal and FILE-shm. That takes write access, and the
// owner cannot write to another user's. So our readers use those two only if they are there, and otherwise
// read FILE as it lies. This lock makes both ways safe, and holds up no writer: while it lives, the two files
// are not removed, and nothing is moved from the log into a FILE that is read without them.
class ReadLock {
 public:
  // Throws SQLite::Exception, with SQLITE_BUSY if it should be tried again.
  explicit ReadLock(const fs::path& database);
  ReadLock(const ReadLock&) = delete;
  ReadLock& operator=(const ReadLock&) = delete;
  ~ReadLock();

  // A connection that changes nothing. In WAL mode, it sees one state of the database for all its life.
  std::unique_ptr<SQLite::Database> connect();

  // Whether the connection reads without FILE-shm, and the writers cannot be told of it.
  bool is_unannounced() const { return without_index_ && !announcement_; }
  // Whether a writer has come since such a connection was made.
  bool was_overtaken() const;

 private:
  fs::path file_;
  std::unique_ptr<SQLite::Database> holder_;
  sys::Fd announcement_;
  bool without_index_ = false;
};

// For a writer: whether a reader has announced that the file must stay as it is.
bool is_read_in_place(const fs::path& database);

}  // namespace store
