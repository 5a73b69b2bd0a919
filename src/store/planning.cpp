#include "store/planning.h"

#include "store/history.h"
#include "store/sql.h"

namespace store {

model::History load_history(const Database& database) {
  model::History history;
  for (Query row(database, "SELECT file, toolchain, board, seconds, failed, skips FROM job_history");
       row.next();) {
    history[{row.bytes(0), row.bytes(1), row.bytes(2)}] = {row.real(3), row.integer(4) != 0, false,
                                                           row.bytes(5)};
  }
  constexpr int kRunsThatCount = 200;
  for (const auto& flaky : flaky_jobs(database, {.last_runs = kRunsThatCount}))
    history[flaky.job].has_flaked = true;
  return history;
}

void update_history(const Database& database, const model::History& history) {
  Transaction transaction(database);
  Query replace(database, "INSERT OR REPLACE INTO job_history VALUES (?, ?, ?, ?, ?, ?)");
  for (const auto& [job, past] : history)
    replace.with(job.file, job.toolchain, job.board, past.seconds, past.failed, past.skips).run();
  transaction.commit();
}

std::optional<std::string> find_reusable(const Database& database, const std::string& key) {
  Query row(database, "SELECT run FROM reusable WHERE key = ?", key);
  return row.next() ? std::optional(row.bytes(0)) : std::nullopt;
}

void update_reusable(const Database& database, const std::string& run_id, const sys::Strings& good_keys,
                     const sys::Strings& bad_keys) {
  // Every new debugger makes new keys, and the old ones would pile up for ever.
  constexpr int kRunsKept = 50;
  Transaction transaction(database);
  Query add(database, "INSERT OR REPLACE INTO reusable VALUES (?, ?)");
  for (const auto& key : good_keys) add.with(key, run_id).run();
  Query forget(database, "DELETE FROM reusable WHERE key = ?");
  for (const auto& key : bad_keys) forget.with(key).run();
  Query(database,
        "DELETE FROM reusable WHERE run NOT IN (SELECT id FROM runs WHERE id IN (SELECT run FROM reusable) "
        "ORDER BY seq DESC LIMIT ?)",
        kRunsKept)
      .run();
  transaction.commit();
}

}  // namespace store
