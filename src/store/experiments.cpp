#include "store/experiments.h"

#include "codec/run_text.h"
#include "store/runs.h"
#include "store/sql.h"
#include "sys/compress.h"

namespace store {

void index_blame(const Database& database, int64_t sequence, const model::Run& run) {
  for (const auto& blame : run.blame)
    Query(database, "INSERT OR IGNORE INTO blamed VALUES (?, ?)", blame.signature, sequence).run();
}

void save_blame(const Database& database, const model::Run& run) {
  Transaction transaction(database);
  const auto sequence = Query(database, "SELECT seq FROM runs WHERE id = ?", run.id).single();
  std::optional<model::Run> header = load_setup(database, run.id);
  if (!sequence || !header) return;
  header->blame = run.blame;
  Query(database, "UPDATE records SET header = ? WHERE run = ?",
        Blob{sys::compress(codec::encode_header(*header))}, *sequence)
      .run();
  Query(database, "DELETE FROM blamed WHERE run = ?", *sequence).run();
  index_blame(database, *sequence, run);
  transaction.commit();
}

sys::Strings newest_blame(const Database& database, const std::string& signature, double since) {
  Query row(database,
            "SELECT id FROM blamed JOIN runs ON run = seq WHERE signature = ? AND started >= ? ORDER BY "
            "started DESC LIMIT 1",
            signature, since);
  return row.next() ? blame_for(load_setup(database, row.bytes(0)).value(), signature) : sys::Strings();
}

void save_stressed(const Database& database, const std::string& run, const model::JobKey& job,
                   const trends::Rate& rate) {
  Query(database, "INSERT INTO stressed SELECT seq, ?, ?, ?, ?, ? FROM runs WHERE id = ?", job.file,
        job.toolchain, job.board, rate.failures, rate.tries, run)
      .run();
}

std::vector<trends::FlakyJob> stressed_jobs(const Database& database, const Window& window, double since) {
  std::vector<trends::FlakyJob> jobs;
  Query row(
      database,
      "SELECT file, toolchain, board, failures, tries, id, started FROM stressed JOIN runs ON run = seq "
      "WHERE ?1 IN ('', toolchain) AND ?2 IN ('', board) AND ?3 IN ('', branch) AND started >= ?4 ORDER BY "
      "started",
      window.toolchain, window.board, window.branch, since);
  while (row.next()) {
    jobs.push_back({.job = {row.bytes(0), row.bytes(1), row.bytes(2)},
                    .rate = {static_cast<int>(row.integer(3)), static_cast<int>(row.integer(4))},
                    .last_run = row.bytes(5),
                    .last_time = row.real(6)});
  }
  return jobs;
}

}  // namespace store
