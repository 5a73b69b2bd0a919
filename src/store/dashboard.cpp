#include "store/dashboard.h"

#include "store/sql.h"
#include "store/trials.h"

namespace store {
namespace {

// Takes the filter as ?1, ?2 and ?3.
constexpr const char* kFilteredRuns =
    "FROM runs WHERE ?1 IN ('', branch) AND (?3 OR (pull_request = '' AND origin != 'repro')) AND (?2 = 0 OR "
    "EXISTS (SELECT 1 FROM run_configurations WHERE configuration = ?2 AND run = seq))";

template <typename Enum>
Enum enum_in(const Query& row, int column) {
  return model::from_name<Enum>(row.bytes(column)).value();
}

std::vector<RunRow> runs_without_counts(const Database& database, const RunFilter& filter, int64_t offset,
                                        int64_t limit) {
  const std::string sql = fmt::format(
      "SELECT seq, id, origin, started, seconds, verdict, host, branch, revision, pull_request {} "
      "ORDER BY started DESC, seq DESC LIMIT ?4 OFFSET ?5",
      kFilteredRuns);
  std::vector<RunRow> runs;
  for (Query row(database, sql.c_str(), filter.branch, filter.configuration, filter.side_runs, limit, offset);
       row.next();) {
    runs.push_back({row.integer(0), row.bytes(1), enum_in<model::Origin>(row, 2), row.real(3), row.real(4),
                    enum_in<model::Verdict>(row, 5), row.bytes(6), row.bytes(7), row.bytes(8), row.bytes(9)});
  }
  return runs;
}

void read_counts(const Query& row, RunRow& run) {
  int column = 0;
  for (int* count : {&run.jobs, &run.failed, &run.flaky, &run.checks})
    *count = static_cast<int>(row.integer(column++));
}

}  // namespace

size_t count_runs(const Database& database, const RunFilter& filter) {
  const std::string sql = fmt::format("SELECT count(*) {}", kFilteredRuns);
  return Query(database, sql.c_str(), filter.branch, filter.configuration, filter.side_runs).single().value();
}

std::vector<RunRow> list_runs(const Database& database, const RunFilter& filter, size_t offset,
                              size_t limit) {
  const Snapshot snapshot(database);
  auto runs =
      runs_without_counts(database, filter, static_cast<int64_t>(offset), static_cast<int64_t>(limit));
  Query sums(database,
             "SELECT sum(jobs), sum(failed), sum(flaky), sum(checks) FROM run_configurations WHERE run = ?");
  for (RunRow& run : runs) {
    if (sums.with(run.sequence).next()) read_counts(sums, run);
  }
  return runs;
}

std::vector<ConfigurationRuns> list_tracks(const Database& database, const RunFilter& filter) {
  const Snapshot snapshot(database);
  std::map<int64_t, ConfigurationRuns> tracks;
  Query part(
      database,
      "SELECT jobs, failed, flaky, checks, verdict, configuration FROM run_configurations WHERE run = ?");
  for (const RunRow& run : runs_without_counts(database, filter, 0, -1)) {
    for (part.with(run.sequence); part.next();) {
      RunRow& own = tracks[part.integer(5)].runs.emplace_back(run);
      read_counts(part, own);
      own.verdict = enum_in<model::Verdict>(part, 4);
    }
  }
  std::vector<ConfigurationRuns> list;
  for (const auto& [id, configuration] : configurations_in(database, {})) {
    if (tracks.contains(id) && (filter.configuration == 0 || filter.configuration == id))
      list.push_back({id, configuration, std::move(tracks[id].runs)});
  }
  return list;
}

sys::Strings newly_failed(const Database& database, const ConfigurationRuns& track, const RunRow& run,
                          const RunRow* before) {
  Query row(
      database,
      "SELECT name FROM results AS now JOIN files ON file = id WHERE run = ?1 AND configuration = ?3 AND "
      "status = ?4 AND NOT EXISTS (SELECT 1 FROM results WHERE run = ?2 AND file = now.file AND "
      "configuration = ?3 AND status = ?4) ORDER BY name",
      run.sequence, before == nullptr ? 0 : before->sequence, track.id, model::Status::failed);
  sys::Strings files;
  while (row.next()) files.push_back(row.bytes(0));
  return files;
}

std::optional<std::string> run_before(const Database& database, const std::string& id) {
  Query row(database,
            "WITH own AS (SELECT seq, started FROM runs WHERE id = ?1), "
            "alike AS MATERIALIZED (SELECT other.id FROM own JOIN run_configurations ON run = own.seq "
            "  JOIN configurations AS mine ON mine.id = configuration "
            "  JOIN configurations AS other USING (toolchain, board, flags, check_type, gpu) "
            "  WHERE ?2 OR other.branch = mine.branch) "
            "SELECT id FROM runs WHERE (started, seq) < (SELECT started, seq FROM own) AND "
            "pull_request = '' AND "
            "origin != 'repro' AND EXISTS (SELECT 1 FROM run_configurations WHERE run = seq AND "
            "+configuration IN alike) ORDER BY started DESC, seq DESC LIMIT 1");
  for (const bool any_branch : {false, true}) {
    if (row.with(id, any_branch).next()) return row.bytes(0);
  }
  return std::nullopt;
}

}  // namespace store
