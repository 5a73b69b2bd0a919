#include "store/expectation_lists.h"

#include "codec/expectation_text.h"
#include "store/record.h"
#include "store/sql.h"
#include "sys/compress.h"

namespace store {

void save_versions(const Database& database, ListHome home, const std::function<Versions()>& make) {
  Transaction transaction(database);
  for (const auto& [list, note] : make()) {
    Query(database, "INSERT OR IGNORE INTO list_versions VALUES (?, ?)", list.version,
          Blob{sys::compress(codec::encode_expectations(list))})
        .run();
    Query(
        database,
        "INSERT INTO list_log SELECT NULL, ?1, ?2, ?3, ?4, ?5, ?6 WHERE ?2 IS NOT "
        "(SELECT version FROM list_log WHERE name = ?1 AND ifnull(home, ?6) = ?6 ORDER BY seq DESC LIMIT 1)",
        list.name, list.version, note.time, note.author, note.reason, model::name_of(home))
        .run();
  }
  transaction.commit();
}

std::optional<model::ExpectationList> newest_list(const Database& database, const std::string& name) {
  Query row(database,
            "SELECT version FROM list_log WHERE name = ? AND home IS NOT 'file' ORDER BY seq DESC LIMIT 1",
            name);
  return row.next() ? std::optional(load_list(database, name, row.bytes(0))) : std::nullopt;
}

model::ExpectationList load_list(const Database& database, const std::string& name,
                                 const std::string& version) {
  const std::string source = fmt::format("the list {} in {}", name, database.path());
  Query row(database, "SELECT document FROM list_versions WHERE version = ?", version);
  if (!row.next()) sys::fail("{} has no version {}", source, version);
  auto list = codec::decode_expectations(sys::decompress(row.bytes(0)), source, name);
  // Two lists with the same entries share one version.
  list.name = name;
  return list;
}

std::vector<LoggedVersion> log_of_list(const Database& database, const std::string& name, ListHome home) {
  Query rows(database,
             "SELECT version, time, author, reason FROM list_log "
             "WHERE name = ?1 AND ifnull(home, ?2) = ?2 ORDER BY seq DESC",
             name, model::name_of(home));
  std::vector<LoggedVersion> log;
  while (rows.next()) log.push_back({rows.bytes(0), {rows.real(1), rows.bytes(2), rows.bytes(3)}});
  return log;
}

sys::Strings list_names(const Database& database) {
  Query rows(database, "SELECT DISTINCT name FROM list_log WHERE home IS NOT 'file' ORDER BY name");
  sys::Strings names;
  while (rows.next()) names.push_back(rows.bytes(0));
  return names;
}

void visit_run_headers(const Database& database, const std::function<bool(model::Run)>& visit) {
  const LineFilter plan = [](Role role, std::string_view /*file*/) { return role == Role::job; };
  Query rows(database, "SELECT id FROM runs WHERE origin != 'repro' ORDER BY started DESC, seq DESC");
  while (rows.next()) {
    auto run = read_record(database, rows.bytes(0), plan);
    if (run && !visit(std::move(*run))) return;
  }
}

}  // namespace store
