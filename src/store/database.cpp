#include "store/database.h"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

#include <algorithm>

#include "store/busy.h"
#include "store/read_lock.h"
#include "store/schema.h"
#include "store/sql.h"
#include "sys/files.h"
#include "sys/waiting.h"

namespace store {
namespace {

constexpr double kLongestWait = 120;

// As SQLite's own hook does after each commit, but not under a reader that SQLite cannot know of.
int checkpoint_if_long(void* /*unused*/, sqlite3* connection, const char* name, int pages) {
  constexpr int kLongLog = 1000;
  if (pages >= kLongLog && !is_read_in_place(sqlite3_db_filename(connection, name)))
    sqlite3_wal_checkpoint(connection, name);
  return SQLITE_OK;
}

bool may_checkpoint(const Database& database) {
  return !is_read_in_place(sqlite3_db_filename(database.sql().getHandle(), "main"));
}

// It lies in memory while it is small, and else in a file with no name.
std::unique_ptr<SQLite::Database> private_copy(SQLite::Database& original) {
  auto copy = std::make_unique<SQLite::Database>("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  copy->exec("PRAGMA journal_mode = OFF; PRAGMA cache_size = -131072");
  if (const int result = SQLite::Backup(*copy, original).executeStep(); result != SQLITE_DONE)
    throw SQLite::Exception(sqlite3_errstr(result), result);
  return copy;
}

// A writer that is just coming or going causes these.
bool is_passing(const SQLite::Exception& error) {
  return error.getErrorCode() == SQLITE_BUSY || error.getExtendedErrorCode() == SQLITE_READONLY_RECOVERY ||
         error.getExtendedErrorCode() == SQLITE_READONLY_CANTINIT;
}

// SQLite would wait on a pipe for ever, and leave a journal beside a device.
void refuse_special_file(const fs::path& path) {
  if (std::error_code error; fs::exists(path, error) && !fs::is_regular_file(path, error))
    sys::fail("cannot use the database {}: it is not a regular file; give another --db", path);
}

int wait_while_busy(void* /*context*/, int tries) {
  thread_local sys::Wait wait(kLongestWait);
  if (tries == 0) wait = sys::Wait(kLongestWait);
  return wait.sleep(0.002 * std::min(tries + 1, 25)) ? 1 : 0;
}

}  // namespace

Database::Database(fs::path path) : path_(std::move(path)) {
  refuse_special_file(path_);
  sys::make_directories(path_.parent_path());
  try {
    // An absolute path is never taken for ":memory:" or a URI.
    sql_ = std::make_unique<SQLite::Database>(fs::absolute(path_).native(),
                                              SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    sqlite3_busy_handler(sql_->getHandle(), wait_while_busy, nullptr);
    // SQLite would go on as a reader, and leave files of ours that the owner cannot write to.
    if (sqlite3_db_readonly(sql_->getHandle(), "main") == 1)
      sys::fail("cannot write to the database {}: it is read-only here; give another --db", path_);
    sqlite3_wal_hook(sql_->getHandle(), checkpoint_if_long, nullptr);
    // Lets gc shrink the file with no room for a copy. It can be chosen only at the start.
    if (Query(*this, "PRAGMA page_count").single() == 0) sql_->exec("PRAGMA auto_vacuum = INCREMENTAL");
    migrate(*this, migrations());
    // WAL lets readers go on beside a writer, but needs shared memory, which a network mount lacks. The
    // switch is refused while another process is busy, and is then left to the next one.
    sql_->tryExec(sys::is_on_network_mount(path_) ? "PRAGMA journal_mode = DELETE"
                                                  : "PRAGMA journal_mode = WAL");
    sql_->exec("PRAGMA synchronous = FULL");
    // With the usual 2 MB, a large import writes each page of an index many times over.
    sql_->exec("PRAGMA cache_size = -16384");
  } catch (const SQLite::Exception& error) {
    sys::fail("cannot use the database {}: {}; give another --db", path_, error.what());
  }
}

Database::Database(fs::path path, std::unique_ptr<ReadLock> lock, std::unique_ptr<SQLite::Database> sql)
    : path_(std::move(path)), read_lock_(std::move(lock)), sql_(std::move(sql)) {}

Database Database::for_reading(const fs::path& path) {
  refuse_special_file(path);
  for (sys::Wait wait(kLongestWait);;) {
    try {
      auto lock = std::make_unique<ReadLock>(path);
      auto connection = lock->connect();
      sqlite3_busy_handler(connection->getHandle(), wait_while_busy, nullptr);
      Database shared(path, std::move(lock), std::move(connection));
      if (is_current(shared) && !shared.read_lock_->is_unannounced()) return shared;
      // An older dejaroc heeds no announcement either.
      Database copy(path, nullptr, private_copy(shared.sql()));
      if (shared.read_lock_->was_overtaken()) continue;
      migrate(copy, migrations());
      copy.sql().exec("PRAGMA query_only = ON");
      return copy;
    } catch (const SQLite::Exception& error) {
      if (!is_passing(error))
        sys::fail("cannot read the database {}: {}; give another --db", path, error.what());
      if (!wait.sleep(0.01))
        sys::fail<Busy>("cannot read the database {}: {}; try again later", path, error.what());
    }
  }
}

Database::Database(Database&& other) noexcept = default;

Database::~Database() = default;

void checkpoint(const Database& database) {
  if (may_checkpoint(database)) database.sql().tryExec("PRAGMA wal_checkpoint(PASSIVE)");
}

void checkpoint_and_truncate(const Database& database) {
  sqlite3* connection = database.sql().getHandle();
  // SQLite's own wait for readers would keep writers out meanwhile.
  sqlite3_busy_handler(connection, nullptr, nullptr);
  const auto is_held_up = [&] {
    return !may_checkpoint(database) ||
           sqlite3_wal_checkpoint_v2(connection, "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr) ==
               SQLITE_BUSY;
  };
  for (sys::Wait wait(2); is_held_up() && wait.sleep(0.05);) {
  }
  sqlite3_busy_handler(connection, wait_while_busy, nullptr);
}

std::string message_of(const std::exception& error) {
  const auto* own = dynamic_cast<const SQLite::Exception*>(&error);
  if (own == nullptr) return error.what();
  const bool of_disk = own->getErrorCode() == SQLITE_IOERR || own->getErrorCode() == SQLITE_FULL;
  return fmt::format("the database: {}{}", error.what(),
                     of_disk ? "; make room on its disk, or give another --db" : "");
}

}  // namespace store
