#include "store/expectation_uses.h"

#include "codec/expectation_text.h"
#include "store/sql.h"

namespace store {
namespace {

std::map<std::string, FailureKey> sightings_of(const Database& database, const char* kind) {
  Query row(database,
            "SELECT name, id, sightings.started FROM sightings LEFT JOIN runs ON id = run WHERE kind = ?",
            kind);
  std::map<std::string, FailureKey> found;
  while (row.next()) found[row.bytes(0)] = {row.bytes(1), row.real(2)};
  return found;
}

}  // namespace

void index_expectations(const Database& database, const model::JudgedRun& judged) {
  const model::Run& run = judged.run;
  if (run.origin == model::Origin::repro) return;
  Query note(database,
             "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4) "
             "ON CONFLICT (kind, name) DO UPDATE SET run = ?3, started = ?4 WHERE ?4 >= started");
  for (const auto& use : judged.judgement.expectations) {
    if (use.matched_jobs > 0) note.with("entry", codec::id_of(*use.expectation), run.id, run.started).run();
  }
  if (!label_of(run, "pull_request").empty()) return;
  for (const auto& list : run.expectations) note.with("list", list.name, run.id, run.started).run();
}

std::map<std::string, FailureKey> last_matches(const Database& database) {
  return sightings_of(database, "entry");
}

std::map<std::string, FailureKey> last_carriers(const Database& database) {
  return sightings_of(database, "list");
}

}  // namespace store
