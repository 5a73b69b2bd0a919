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

// Whether an exception came from SQLite, whose messages do not name the file.
bool is_database_error(const std::exception& error);

}  // namespace store
