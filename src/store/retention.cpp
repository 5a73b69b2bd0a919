#include "store/retention.h"

#include "store/sql.h"

namespace store {

OldLogs find_old_logs(const Database& database, const Retention& retention) {
  OldLogs logs;
  Query size(database, "SELECT sum(length(data)) FROM logs WHERE run = ?");
  Query run(database, "SELECT seq, started FROM runs ORDER BY started DESC, seq DESC");
  for (int place = 0; run.next(); ++place) {
    if (retention.keeps(place, run.real(1))) continue;
    if (const auto bytes = size.with(run.integer(0)).single()) {
      logs.runs.push_back(run.integer(0));
      logs.bytes += *bytes;
    }
  }
  return logs;
}

void drop_logs(const Database& database, const OldLogs& logs) {
  if (logs.runs.empty()) return;
  Transaction transaction(database);
  for (const int64_t run : logs.runs) Query(database, "DELETE FROM logs WHERE run = ?", run).run();
  transaction.commit();
  // New runs fill the free pages in any case, and VACUUM holds up every writer while it copies the file.
  const auto wasteful =
      Query(database, "SELECT freelist_count * 4 > page_count FROM pragma_freelist_count, pragma_page_count")
          .single();
  if (wasteful == 1) database.sql().tryExec("VACUUM");
}

}  // namespace store
