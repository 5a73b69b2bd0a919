#include "store/database.h"

#include <algorithm>

#include <sqlite3.h>

#include "store/schema.h"
#include "store/sql.h"
#include "sys/files.h"
#include "sys/waiting.h"

namespace store {

namespace {

int wait_while_busy(void* /*context*/, int tries) {
  constexpr double kLongestWait = 120;
  thread_local sys::Wait wait(kLongestWait);
  if (tries == 0) wait = sys::Wait(kLongestWait);
  return wait.sleep(0.002 * std::min(tries + 1, 25)) ? 1 : 0;
}

}  // namespace

Database::Database(fs::path path) : path_(std::move(path)) {
  sys::make_directories(path_.parent_path());
  try {
    // An absolute path is never taken for ":memory:" or a URI.
    sql_ = std::make_unique<SQLite::Database>(fs::absolute(path_).native(),
                                              SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    sqlite3_busy_handler(sql_->getHandle(), wait_while_busy, nullptr);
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

Database::Database(Database&& other) noexcept = default;

Database::~Database() = default;

std::string message_of(const std::exception& error) {
  const auto* own = dynamic_cast<const SQLite::Exception*>(&error);
  if (own == nullptr) return error.what();
  const bool of_disk = own->getErrorCode() == SQLITE_IOERR || own->getErrorCode() == SQLITE_FULL;
  return fmt::format("the database: {}{}", error.what(),
                     of_disk ? "; make room on its disk, or give another --db" : "");
}

}  // namespace store
