#include "store/expectation_lists.h"

#include "codec/expectation_text.h"
#include "store/sql.h"
#include "sys/compress.h"

namespace store {

void save_list(const Database& database, const model::ExpectationList& list, const Authorship& authorship) {
  Transaction transaction(database);
  Query(database, "INSERT OR IGNORE INTO list_versions VALUES (?, ?)", list.version,
        Blob{sys::compress(codec::encode_expectations(list))})
      .run();
  Query(database,
        "INSERT INTO list_log SELECT NULL, ?1, ?2, ?3, ?4, ?5 "
        "WHERE ?2 IS NOT (SELECT version FROM list_log WHERE name = ?1 ORDER BY seq DESC LIMIT 1)",
        list.name, list.version, authorship.time, authorship.author, authorship.reason)
      .run();
  transaction.commit();
}

std::optional<model::ExpectationList> newest_list(const Database& database, const std::string& name) {
  Query row(database,
            "SELECT document FROM list_log JOIN list_versions USING (version) WHERE name = ? ORDER BY seq "
            "DESC LIMIT 1",
            name);
  if (!row.next()) return std::nullopt;
  auto list = codec::decode_expectations(sys::decompress(row.bytes(0)),
                                         fmt::format("the list {} in {}", name, database.path()), name);
  // Two lists with the same entries share one version.
  list.name = name;
  return list;
}

}  // namespace store
