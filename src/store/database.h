#pragma once

#include <memory>

#include "sys/error.h"

namespace SQLite {
class Database;
}

namespace store {

// An open database at the current schema version. Several processes may share the file; one object is for
// one thread. The functions of this folder hold all the SQL.
class Database {
 public:
  // Creates or migrates it. Refuses, unchanged, a file that is not ours or that a newer dejaroc wrote.
  explicit Database(fs::path path);
  Database(Database&& other) noexcept;
  ~Database();

  const fs::path& path() const { return path_; }
  SQLite::Database& sql() const { return *sql_; }

 private:
  fs::path path_;
  std::unique_ptr<SQLite::Database> sql_;
};

// The message of any exception. SQLite's own name neither the file nor, for a full disk, the cause.
std::string message_of(const std::exception& error);

}  // namespace store
