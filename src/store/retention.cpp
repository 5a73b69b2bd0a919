#include "store/retention.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <functional>
#include <map>

#include "store/sql.h"
#include "sys/files.h"

namespace store {
namespace {

constexpr off_t kSpareBytes = 256 << 10;

fs::path spare_of(const fs::path& database) { return database.native() + "-spare"; }

uintmax_t free_bytes(const fs::path& database) {
  std::error_code error;
  const uintmax_t bytes = fs::space(database, error).available;
  return error ? 0 : bytes;
}

// Calls `step` with the most that it may do, each time in a transaction, until it returns false. The steps
// get smaller until their log fits on the disk.
void in_steps(const Database& database, int most, const std::function<bool(int)>& step) {
  for (bool more = true; more;) {
    try {
      Transaction transaction(database);
      const bool did_most = step(most);
      transaction.commit();
      more = did_most;
    } catch (const SQLite::Exception& error) {
      if (most == 1 || (error.getErrorCode() != SQLITE_FULL && error.getErrorCode() != SQLITE_IOERR)) throw;
      most /= 2;
    }
    checkpoint(database);
  }
}

int64_t pragma(const Database& database, const char* name) {
  return Query(database, fmt::format("PRAGMA {}", name).c_str()).single().value_or(0);
}

bool is_wasteful(const Database& database) {
  return pragma(database, "freelist_count") * 4 > pragma(database, "page_count");
}

void shrink(const Database& database) {
  constexpr int kIncremental = 2;
  if (pragma(database, "auto_vacuum") == kIncremental) {
    return in_steps(database, 4096, [&](int pages) {
      database.sql().exec(fmt::format("PRAGMA incremental_vacuum({})", pages));
      return pragma(database, "freelist_count") > 0;
    });
  }
  // An earlier release made the file. VACUUM converts it, but holds up every writer while it makes two
  // copies. New runs fill the free pages in any case.
  const int64_t used = pragma(database, "page_count") - pragma(database, "freelist_count");
  const auto bytes = static_cast<uintmax_t>(used * pragma(database, "page_size"));
  if (is_wasteful(database) && free_bytes(database.path()) > 3 * bytes)
    database.sql().tryExec("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
}

}  // namespace

OldLogs find_old_logs(const Database& database, const Retention& retention) {
  OldLogs logs{.should_shrink = is_wasteful(database)};
  std::map<bool, int> newer;
  Query size(database, "SELECT sum(length(data)) FROM logs WHERE run = ?");
  Query run(database, "SELECT seq, started, origin = 'repro' FROM runs ORDER BY started DESC, seq DESC");
  while (run.next()) {
    if (retention.keeps(newer[run.integer(2) != 0]++, run.real(1))) continue;
    if (const auto bytes = size.with(run.integer(0)).single()) {
      logs.runs.push_back(run.integer(0));
      logs.bytes += *bytes;
    }
  }
  return logs;
}

void drop_logs(const fs::path& path, const OldLogs& logs) {
  if (logs.runs.empty() && !logs.should_shrink) return;
  if (access(path.c_str(), W_OK) == 0) unlink(spare_of(path).c_str());
  {
    const Database database(path);
    // Otherwise each freed page is overwritten, which takes as much room in the log as it frees.
    database.sql().exec("PRAGMA secure_delete = OFF");
    auto run = logs.runs.begin();
    in_steps(database, 1024, [&](int rows) {
      // A step that is rolled back leaves rows, so the place is found anew from what was committed.
      Query has_logs(database, "SELECT 1 FROM logs WHERE run = ?");
      while (run != logs.runs.end() && !has_logs.with(*run).single()) ++run;
      Query remove(database,
                   "DELETE FROM logs WHERE rowid IN (SELECT rowid FROM logs WHERE run = ? LIMIT ?)");
      for (auto next = run; next != logs.runs.end() && rows > 0; ++next) {
        remove.with(*next, rows).run();
        rows -= database.sql().getChanges();
      }
      return rows == 0;
    });
    shrink(database);
    checkpoint_and_truncate(database);
  }
  keep_spare_room(path);
}

void keep_spare_room(const fs::path& database) {
  if (free_bytes(database) < 2 * kSpareBytes) return;
  const sys::Fd spare(open(spare_of(database).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (spare && posix_fallocate(spare.get(), 0, kSpareBytes) != 0) unlink(spare_of(database).c_str());
}

std::optional<fs::path> directory_of_stored(const Database& database, const std::string& id) {
  Query stored(database, "SELECT directory FROM runs JOIN locations USING (id) WHERE id = ?", id);
  return stored.next() ? std::optional<fs::path>(stored.bytes(0)) : std::nullopt;
}

std::vector<std::string> runs_spanning(const Database& database, double from, double to) {
  std::vector<std::string> ids;
  // The sum is rounded.
  Query run(database,
            "SELECT id FROM runs WHERE started <= ? AND started + seconds + 1 >= ? ORDER BY started DESC",
            from, to);
  while (run.next()) ids.push_back(run.bytes(0));
  return ids;
}

}  // namespace store
