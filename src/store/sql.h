#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <optional>

#include "store/database.h"

// Conveniences over SQLiteCpp, for this folder only.
namespace store {

struct Blob {
  std::string_view bytes;
};

// A statement that can be run many times, each time with other values.
class Query {
 public:
  Query(const Database& database, const char* sql) : statement_(database.sql(), sql) {}
  template <typename First, typename... Rest>
  Query(const Database& database, const char* sql, const First& first, const Rest&... rest)
      : Query(database, sql) {
    with(first, rest...);
  }

  template <typename... Values>
  Query& with(const Values&... values) {
    statement_.reset();
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  void run() { statement_.exec(); }
  bool next() { return statement_.executeStep(); }
  // The first column of the first row, if there is one. The statement is then finished with.
  std::optional<int64_t> single() {
    const auto value = next() && !statement_.isColumnNull(0) ? std::optional(integer(0)) : std::nullopt;
    statement_.reset();
    return value;
  }

  int64_t integer(int column) const { return statement_.getColumn(column).getInt64(); }
  double real(int column) const { return statement_.getColumn(column).getDouble(); }
  // Text or a blob.
  std::string bytes(int column) const { return statement_.getColumn(column).getString(); }

 private:
  void bind(int index, const std::string& text) { statement_.bind(index, text); }
  void bind(int index, std::string_view text) { statement_.bind(index, std::string(text)); }
  void bind(int index, const char* text) { statement_.bind(index, text); }
  void bind(int index, double number) { statement_.bind(index, number); }
  void bind(int index, Blob blob) {
    statement_.bind(index, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
  }
  template <typename Integer>
  requires std::is_integral_v<Integer> || std::is_enum_v<Integer>
  void bind(int index, Integer number) { statement_.bind(index, static_cast<int64_t>(number)); }

  SQLite::Statement statement_;
};

// Takes the write lock at once, so that two writers wait for each other and do not deadlock. Rolls back
// unless committed.
class Transaction {
 public:
  explicit Transaction(const Database& database) : sql_(database.sql()) { sql_.exec("BEGIN IMMEDIATE"); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_) sql_.tryExec("ROLLBACK");
  }

  void commit() {
    sql_.exec("COMMIT");
    committed_ = true;
  }

 private:
  SQLite::Database& sql_;
  bool committed_ = false;
};

// While it lives, all queries see one state of the database, and share one lock.
class Snapshot {
 public:
  explicit Snapshot(const Database& database) : sql_(database.sql()) { sql_.exec("SAVEPOINT snapshot"); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() { sql_.tryExec("RELEASE snapshot"); }

 private:
  SQLite::Database& sql_;
};

}  // namespace store
