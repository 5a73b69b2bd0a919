#pragma once

#include <memory>

#include "sys/error.h"

namespace SQLite {
class Database;
}

namespace store {

class ReadLock;

// An open database at the current schema version. Several processes may share the file; one object is for
// one thread. The functions of this folder hold all the SQL.
class Database {
 public:
  // Creates or migrates it. Refuses, unchanged, a file that is not ours or that a newer dejaroc wrote.
  explicit Database(fs::path path);
  // For a command that only reads. It needs no write access and no room on the disk, changes nothing and
  // creates no file, whoever else is writing. An older database is migrated in a private copy. Close it
  // before this process opens the file for writing: SQLite would let that connection only read too.
  static Database for_reading(const fs::path& path);
  Database(Database&& other) noexcept;
  ~Database();

  const fs::path& path() const { return path_; }
  SQLite::Database& sql() const { return *sql_; }

 private:
  Database(fs::path path, std::unique_ptr<ReadLock> lock, std::unique_ptr<SQLite::Database> sql);

  fs::path path_;
  std::unique_ptr<ReadLock> read_lock_;
  std::unique_ptr<SQLite::Database> sql_;
};

// Moves what the write-ahead log holds into the file, as far as readers allow. SQLite does so by itself when
// the log is long.
void checkpoint(const Database& database);
// The same, and cuts the log and the file to size. It waits a moment for readers.
void checkpoint_and_truncate(const Database& database);

// The message of any exception. SQLite's own name neither the file nor, for a full disk, the cause.
std::string message_of(const std::exception& error);

}  // namespace store
