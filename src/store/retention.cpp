#include "store/retention.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <set>

#include "store/record.h"
#include "store/runs.h"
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

void drop_logs_of(const Database& database, const std::vector<int64_t>& runs) {
  auto run = runs.begin();
  in_steps(database, 1024, [&](int rows) {
    // A step that is rolled back leaves rows, so the place is found anew from what was committed.
    Query has_logs(database, "SELECT 1 FROM logs WHERE run = ?");
    while (run != runs.end() && !has_logs.with(*run).single()) ++run;
    Query remove(database, "DELETE FROM logs WHERE rowid IN (SELECT rowid FROM logs WHERE run = ? LIMIT ?)");
    for (auto next = run; next != runs.end() && rows > 0; ++next) {
      remove.with(*next, rows).run();
      rows -= database.sql().getChanges();
    }
    return rows == 0;
  });
}

// The runs that `latest` or a branch's name can stand for.
std::set<int64_t> named_runs(const Database& database) {
  std::set<int64_t> runs;
  std::set<std::pair<int64_t, bool>> seen;
  Query run(database,
            "SELECT run, configuration, run_configurations.verdict = 'pass' FROM run_configurations JOIN "
            "runs ON run = seq "
            "WHERE pull_request = '' AND origin != 'repro' ORDER BY started DESC, seq DESC");
  while (run.next()) {
    const bool newest = seen.emplace(run.integer(1), false).second;
    const bool newest_green = run.integer(2) != 0 && seen.emplace(run.integer(1), true).second;
    if (newest || newest_green) runs.insert(run.integer(0));
  }
  if (const auto last = Query(database,
                              "SELECT runs.seq FROM runs JOIN locations USING (id) WHERE runs.origin != "
                              "'repro' ORDER BY locations.seq DESC LIMIT 1")
                            .single())
    runs.insert(*last);
  return runs;
}

void remove_runs(const Database& database, const std::vector<int64_t>& runs) {
  for (const int64_t run : runs) {
    Transaction transaction(database);
    Query(database, "DELETE FROM locations WHERE id = (SELECT id FROM runs WHERE seq = ?)", run).run();
    erase_run(database, run);
    transaction.commit();
    checkpoint(database);
  }
}

void drop_unused_content(const Database& database) {
  SharedContent unused;
  for (Query list(database, "SELECT id FROM check_lists"); list.next();)
    unused.check_lists.insert(list.integer(0));
  for (Query one(database, "SELECT hash FROM transcripts"); one.next();)
    unused.transcripts.insert(one.bytes(0));
  int64_t seen = 0;
  const auto see_new_records = [&] {
    for (Query record(database, "SELECT run, attempts FROM records WHERE run > ? ORDER BY run", seen);
         record.next();) {
      seen = record.integer(0);
      const SharedContent used = shared_content_in(record.bytes(1));
      for (const int64_t id : used.check_lists) unused.check_lists.erase(id);
      for (const auto& hash : used.transcripts) unused.transcripts.erase(hash);
    }
  };
  see_new_records();
  const auto drop = [&](auto& keys, const std::string& rows_with_key) {
    Query present(database, ("SELECT 1 FROM " + rows_with_key).c_str());
    in_steps(database, 1024, [&](int rows) {
      // An upload may have taken one into use meanwhile.
      see_new_records();
      while (!keys.empty() && !present.with(*keys.begin()).single()) keys.erase(keys.begin());
      Query remove(database, ("DELETE FROM " + rows_with_key).c_str());
      for (auto key = keys.begin(); key != keys.end() && rows > 0; ++key, --rows) remove.with(*key).run();
      return rows == 0;
    });
  };
  drop(unused.check_lists, "check_lists WHERE id = ?");
  drop(unused.transcripts, "transcripts WHERE hash = ?");
  // Signatures quote commands and replies. One that an older run has too stays, for that run.
  in_steps(database, 1, [&](int /*rows*/) {
    database.sql().exec(
        "DELETE FROM signatures WHERE last_run NOT IN (SELECT seq FROM runs);"
        "INSERT OR IGNORE INTO signatures SELECT text, file, max(run) FROM results JOIN words ON signature = "
        "id "
        "WHERE status BETWEEN 1 AND 3 GROUP BY signature, file;"
        "DELETE FROM words WHERE id NOT IN (SELECT signature FROM results UNION SELECT host FROM results)");
    return false;
  });
}

}  // namespace

OldContent find_old_content(const Database& database, const Retention& retention) {
  OldContent old{.should_shrink = is_wasteful(database)};
  std::map<bool, int> newer;
  Query size(database, "SELECT sum(length(data)) FROM logs WHERE run = ?");
  Query run(database,
            "SELECT runs.seq, started, runs.origin = 'repro', directory = '' AND runs.origin != 'import' "
            "FROM runs JOIN locations USING (id) ORDER BY started DESC, runs.seq DESC");
  const std::set<int64_t> spared = retention.removes_uploads ? named_runs(database) : std::set<int64_t>();
  while (run.next()) {
    if (retention.keeps(newer[run.integer(2) != 0]++, run.real(1))) continue;
    if (retention.removes_uploads && run.integer(3) != 0 && !spared.contains(run.integer(0)))
      old.uploads.push_back(run.integer(0));
    if (const auto bytes = size.with(run.integer(0)).single()) {
      old.runs.push_back(run.integer(0));
      old.bytes += *bytes;
    }
  }
  return old;
}

void drop_content(const fs::path& path, const OldContent& old) {
  if (old.runs.empty() && old.uploads.empty() && !old.should_shrink) return;
  if (access(path.c_str(), W_OK) == 0) unlink(spare_of(path).c_str());
  {
    const Database database(path);
    // Otherwise each freed page is overwritten, which takes as much room in the log as it frees.
    database.sql().exec("PRAGMA secure_delete = OFF");
    drop_logs_of(database, old.runs);
    remove_runs(database, old.uploads);
    if (!old.uploads.empty()) drop_unused_content(database);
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
