#include "store/read_lock.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "sys/url.h"

namespace store {
namespace {

// In the file's header; it is 2 in WAL mode.
constexpr int kReadVersionOffset = 19;

fs::path beside(const fs::path& file, const char* ending) { return file.native() + ending; }

sqlite3_file& file_of(const SQLite::Database& connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection.getHandle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return *file;
}

std::unique_ptr<SQLite::Database> open_uri(const fs::path& file, const char* parameter, int access) {
  return std::make_unique<SQLite::Database>(
      fmt::format("file:{}?{}", sys::percent_encoded(file.native()), parameter), access | SQLite::OPEN_URI);
}

// The announcement is a lock on the directory, at a byte that stands for the file. It cannot be on the file,
// since closing any descriptor of that would drop the locks of SQLite.
class Announcement {
 public:
  explicit Announcement(const fs::path& file)
      : directory_(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    struct stat info {};
    stat(file.c_str(), &info);
    range_.l_start = static_cast<off_t>(info.st_ino % INT32_MAX);
    range_.l_len = 1;
  }

  sys::Fd make() && {
    range_.l_type = F_RDLCK;
    return fcntl(directory_.get(), F_OFD_SETLK, &range_) == 0 ? std::move(directory_) : sys::Fd();
  }

  bool is_made() && {
    range_.l_type = F_WRLCK;
    return fcntl(directory_.get(), F_OFD_GETLK, &range_) == 0 && range_.l_type != F_UNLCK;
  }

 private:
  sys::Fd directory_;
  struct flock range_ {};
};

}  // namespace

ReadLock::ReadLock(const fs::path& database)
    : file_(fs::weakly_canonical(fs::absolute(database))),
      holder_(std::make_unique<SQLite::Database>(file_.native(), SQLite::OPEN_READONLY)) {
  // The last writer to leave needs the file to itself to empty and remove the log.
  sqlite3_file& file = file_of(*holder_);
  if (const int result = file.pMethods->xLock(&file, SQLITE_LOCK_SHARED); result != SQLITE_OK)
    throw SQLite::Exception(sqlite3_errstr(result), result);
}

ReadLock::~ReadLock() = default;

std::unique_ptr<SQLite::Database> ReadLock::connect() {
  sqlite3_file& file = file_of(*holder_);
  char version = 0;
  file.pMethods->xRead(&file, &version, 1, kReadVersionOffset);
  if (version != 2) {
    // With a rollback journal a reader creates nothing, and a lock that lasts would keep writers out. Whoever
    // may write also takes back what a killed writer left.
    holder_.reset();
    auto connection = open_uri(file_, "readonly_shm=1", SQLite::OPEN_READWRITE);
    connection->exec("PRAGMA query_only = ON");
    return connection;
  }
  // Any writer that makes its index after the look below will see this.
  announcement_ = Announcement(file_).make();
  const bool has_log = fs::exists(beside(file_, "-wal"));
  without_index_ = !has_log || !fs::exists(beside(file_, "-shm"));
  std::unique_ptr<SQLite::Database> connection;
  if (!without_index_) {
    announcement_ = {};
    connection = open_uri(file_, "readonly_shm=1", SQLite::OPEN_READONLY);
  } else if (!has_log) {
    connection = open_uri(file_, "immutable=1", SQLite::OPEN_READONLY);
  } else {
    // As in a copy of the two files. In exclusive mode SQLite keeps the index in memory.
    connection = open_uri(file_, "vfs=unix-none", SQLite::OPEN_READONLY);
    sqlite3_db_config(connection->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    connection->exec("PRAGMA locking_mode = EXCLUSIVE");
  }
  connection->exec("BEGIN; SELECT count(*) FROM sqlite_master");
  return connection;
}

bool ReadLock::was_overtaken() const {
  return without_index_ && fs::exists(beside(file_, "-wal")) && fs::exists(beside(file_, "-shm"));
}

bool is_read_in_place(const fs::path& database) { return Announcement(database).is_made(); }

}  // namespace store
