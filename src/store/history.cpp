#include "store/history.h"

#include "model/file_names.h"
#include "store/sql.h"
#include "store/trials.h"

namespace store {

std::vector<WindowRun> runs_in(const Database& database, const Window& window) {
  std::vector<WindowRun> runs;
  Query row(database,
            "SELECT seq, id, started, revision FROM runs WHERE origin != 'repro' AND ?1 IN ('', branch) "
            "ORDER BY started DESC, seq DESC LIMIT ?2",
            window.branch, window.last_runs > 0 ? window.last_runs : -1);
  while (row.next()) runs.push_back({row.integer(0), row.bytes(1), row.real(2), row.bytes(3)});
  return runs;
}

std::map<int64_t, model::Configuration> configurations_in(const Database& database, const Window& window) {
  std::map<int64_t, model::Configuration> configurations;
  Query row(database,
            "SELECT id, toolchain, board, flags, check_type, gpu, branch FROM configurations "
            "WHERE ?1 IN ('', toolchain) AND ?2 IN ('', board)",
            window.toolchain, window.board);
  while (row.next()) {
    configurations[row.integer(0)] = {row.bytes(1), row.bytes(2), row.bytes(3),
                                      row.bytes(4), row.bytes(5), row.bytes(6)};
  }
  return configurations;
}

sys::Strings files_named(const Database& database, const std::string& text) {
  sys::Strings names;
  for (Query row(database, "SELECT name FROM files ORDER BY name"); row.next();)
    names.push_back(row.bytes(0));
  return model::files_named(text, names);
}

std::vector<trends::PastResult> file_history(const Database& database, const std::string& file,
                                             const Window& window) {
  std::vector<trends::PastResult> results;
  const Snapshot snapshot(database);
  const auto id = Query(database, "SELECT id FROM files WHERE name = ?", file).single();
  if (!id) return results;
  const auto configurations = configurations_in(database, window);
  Query row(database,
            "SELECT configuration, status, attempts, milliseconds, (SELECT text FROM words WHERE id = host), "
            "(SELECT text FROM words WHERE id = signature) FROM results WHERE run = ? AND file = ?");
  for (const auto& run : runs_in(database, window)) {
    for (row.with(run.sequence, *id); row.next();) {
      const auto configuration = configurations.find(row.integer(0));
      if (configuration == configurations.end()) continue;
      results.push_back({.run = run.id,
                         .started = run.started,
                         .commit = run.commit,
                         .host = row.bytes(4),
                         .configuration = configuration->second,
                         .status = static_cast<model::Status>(row.integer(1)),
                         .attempts = static_cast<int>(row.integer(2)),
                         .seconds = row.real(3) / 1000,
                         .signature = row.bytes(5)});
    }
  }
  return results;
}

}  // namespace store
