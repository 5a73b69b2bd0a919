#include "store/search.h"

#include <set>

#include "store/check_list.h"

namespace store {
namespace {

constexpr int kNewestRuns = 10;
constexpr int kMostConfigurations = 30;

bool holds(std::string_view name, const std::string& lower_text) {
  return sys::contains(sys::lower(name), lower_text);
}

std::optional<model::Outcome> outcome_in(const std::vector<model::Check>& checks, std::string_view name) {
  std::optional<model::Outcome> outcome;
  for (const auto& check : checks) {
    if (model::bare_name(check.name) == name && (!outcome || is_failing(check.outcome)))
      outcome = check.outcome;
  }
  return outcome;
}

}  // namespace

sys::Strings search_files(const Database& database, const std::string& text) {
  sys::Strings files;
  const std::string wanted = sys::lower(text);
  for (Query row(database, "SELECT name FROM files ORDER BY name"); row.next();) {
    if (holds(row.bytes(0), wanted)) files.push_back(row.bytes(0));
  }
  return files;
}

std::vector<SignatureHit> search_signatures(const Database& database, const std::string& text) {
  Query row(database,
            "SELECT signature, name, runs.id, started FROM signatures JOIN files ON file = files.id "
            "LEFT JOIN runs ON seq = last_run WHERE instr(CAST(lower(signature) AS BLOB), ?) "
            "ORDER BY started DESC, signature, name",
            Blob{sys::lower(text)});
  std::vector<SignatureHit> hits;
  while (row.next()) hits.push_back({row.bytes(0), row.bytes(1), row.bytes(2), row.real(3)});
  return hits;
}

std::vector<CheckHit> search_checks(const Database& database, const std::string& text) {
  const Snapshot snapshot(database);
  Query row(
      database,
      "SELECT name, check_list FROM (SELECT DISTINCT file, check_list FROM results WHERE run IN ("
      "  SELECT * FROM (SELECT seq FROM runs ORDER BY started DESC LIMIT ?) UNION "
      "  SELECT * FROM (SELECT (SELECT max(run) FROM run_configurations WHERE configuration = id) AS newest "
      "    FROM configurations ORDER BY newest DESC LIMIT ?))) JOIN files ON file = id",
      kNewestRuns, kMostConfigurations);
  CheckLists lists(database);
  const std::string wanted = sys::lower(text);
  std::map<std::string, std::set<std::string, std::less<>>> found;
  while (row.next()) {
    auto& names = found[row.bytes(0)];
    for (const auto& check : lists.load(row.integer(1))) {
      if (holds(check.name, wanted)) names.emplace(model::bare_name(check.name));
    }
  }
  std::vector<CheckHit> hits;
  for (const auto& [file, names] : found) {
    for (const auto& name : names) hits.push_back({file, name});
  }
  return hits;
}

CheckOutcomes check_outcomes(const Database& database, const std::string& file, const std::string& check) {
  const Snapshot snapshot(database);
  Query row(
      database,
      "SELECT runs.id, toolchain, board, check_list FROM runs CROSS JOIN results ON run = seq AND "
      "file = (SELECT id FROM files WHERE name = ?) JOIN configurations ON configuration = configurations.id",
      file);
  CheckLists lists(database);
  std::map<int64_t, std::optional<model::Outcome>> by_list;
  CheckOutcomes outcomes;
  while (row.next()) {
    const auto [known, is_new] = by_list.try_emplace(row.integer(3));
    if (is_new) known->second = outcome_in(lists.load(row.integer(3)), model::bare_name(check));
    if (known->second) outcomes[{row.bytes(0), {file, row.bytes(1), row.bytes(2)}}] = *known->second;
  }
  return outcomes;
}

}  // namespace store
