#include "store/schema.h"

#include <array>

#include "store/sql.h"

namespace store {
namespace {

// "djrc", in the header of the file.
constexpr int64_t kApplicationId = 0x646A7263;

constexpr std::array kMigrations = {R"sql(
-- Every run that was started or stored, in that order, so that even a killed one can be found.
CREATE TABLE locations (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, origin TEXT NOT NULL,
  directory TEXT NOT NULL, seal TEXT NOT NULL DEFAULT '');

-- The facts of a run. The tables that follow it are an index of its judgement.
CREATE TABLE runs (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, origin TEXT NOT NULL,
  started REAL NOT NULL, seconds REAL NOT NULL, verdict TEXT NOT NULL, host TEXT NOT NULL,
  branch TEXT NOT NULL, revision TEXT NOT NULL, pull_request TEXT NOT NULL);
CREATE INDEX runs_by_time ON runs (started);
-- zstd of run.json, and of lines "ROLE CHECK_LIST JSON": ROLE is a (attempt) or b (baseline).
CREATE TABLE records (run INTEGER PRIMARY KEY REFERENCES runs, header BLOB NOT NULL, attempts BLOB NOT NULL);
-- Most attempts repeat an earlier one's checks exactly; src/store/check_list.h has the encoding.
CREATE TABLE check_lists (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
-- zstd of the logs and evidence of attempts with failures, by their path in the run directory.
CREATE TABLE logs (run INTEGER NOT NULL REFERENCES runs, name TEXT NOT NULL, data BLOB NOT NULL,
  UNIQUE (run, name));

CREATE TABLE files (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
-- Host names and signatures, which many rows repeat.
CREATE TABLE words (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE configurations (id INTEGER PRIMARY KEY, toolchain TEXT NOT NULL, board TEXT NOT NULL,
  flags TEXT NOT NULL, check_type TEXT NOT NULL, gpu TEXT NOT NULL, branch TEXT NOT NULL,
  UNIQUE (toolchain, board, flags, check_type, gpu, branch));
CREATE TABLE run_configurations (configuration INTEGER NOT NULL REFERENCES configurations,
  run INTEGER NOT NULL REFERENCES runs, verdict TEXT NOT NULL, jobs INTEGER NOT NULL, failed INTEGER NOT NULL,
  flaky INTEGER NOT NULL, checks INTEGER NOT NULL, seconds REAL NOT NULL,
  PRIMARY KEY (configuration, run)) WITHOUT ROWID;
CREATE INDEX run_configurations_by_run ON run_configurations (run);
-- A row for each job. `status` is a position in model::Status. `attempts` are those that count and were
-- really run, so 0 for a reused job. `wasted` is the time of all but the deciding one.
CREATE TABLE results (run INTEGER NOT NULL REFERENCES runs, file INTEGER NOT NULL REFERENCES files,
  configuration INTEGER NOT NULL REFERENCES configurations, status INTEGER NOT NULL, attempts INTEGER NOT NULL,
  milliseconds INTEGER NOT NULL, wasted INTEGER NOT NULL, check_list INTEGER NOT NULL,
  host INTEGER NOT NULL REFERENCES words, signature INTEGER NOT NULL REFERENCES words,
  PRIMARY KEY (run, file, configuration)) WITHOUT ROWID;
-- The jobs that really ran and tested something, packed so that thousands of runs can be counted at once.
-- `sound` has the id of each file that went well; `failing` has, for each that failed or flaked, its id, its
-- status and the milliseconds lost. src/store/trials.h has the encoding. `build` is a hash of the commit
-- label and the tested facts, or empty if the run has no such label or a fact is in doubt.
CREATE TABLE trials (run INTEGER NOT NULL REFERENCES runs, configuration INTEGER NOT NULL REFERENCES configurations,
  host TEXT NOT NULL, build TEXT NOT NULL, sound BLOB NOT NULL, failing BLOB NOT NULL);
CREATE INDEX trials_by_run ON trials (run);
-- Where each signature has been seen, and last in which run.
CREATE TABLE signatures (signature TEXT NOT NULL, file INTEGER NOT NULL REFERENCES files,
  last_run INTEGER NOT NULL, PRIMARY KEY (signature, file)) WITHOUT ROWID;

CREATE TABLE job_history (file TEXT NOT NULL, toolchain TEXT NOT NULL, board TEXT NOT NULL,
  seconds REAL NOT NULL, failed INTEGER NOT NULL, PRIMARY KEY (file, toolchain, board)) WITHOUT ROWID;
-- The newest result of each job under each hash of its inputs.
CREATE TABLE reusable (key TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID;

-- Versions of expectation lists never change; the log says which is a list's newest, and who made it so.
CREATE TABLE list_versions (version TEXT PRIMARY KEY, document BLOB NOT NULL);
CREATE TABLE list_log (seq INTEGER PRIMARY KEY, name TEXT NOT NULL,
  version TEXT NOT NULL REFERENCES list_versions, time REAL NOT NULL, author TEXT NOT NULL, reason TEXT NOT NULL);
CREATE INDEX list_log_by_name ON list_log (name, seq);
-- The newest run in which an `entry`, by its id, matched; or that a `list`, by its name, judged.
CREATE TABLE sightings (kind TEXT NOT NULL, name TEXT NOT NULL, run TEXT NOT NULL, started REAL NOT NULL,
  PRIMARY KEY (kind, name)) WITHOUT ROWID;
)sql",
                                    R"sql(
-- A hash of what the job skipped in its last run.
ALTER TABLE job_history ADD COLUMN skips TEXT NOT NULL DEFAULT '';
)sql",
                                    R"sql(
-- From here on a record's plan and the entries of its lists are lines too; src/store/record.h has the encoding.
-- zstd of what a large run's pages need of its whole judgement, and a hash of the program that judged it.
CREATE TABLE summaries (run INTEGER PRIMARY KEY REFERENCES runs, program TEXT NOT NULL, data BLOB NOT NULL);
CREATE TRIGGER summary_goes_with_its_record AFTER DELETE ON records
  BEGIN DELETE FROM summaries WHERE run = old.run; END;
)sql",
                                    R"sql(
-- Whether the version is of a list in the `database` or of a `file`. Older rows are in the logs of both.
ALTER TABLE list_log ADD COLUMN home TEXT;
)sql",
                                    R"sql(
-- zstd of each masked transcript, once by content. An attempt's record names it by its hash.
CREATE TABLE transcripts (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
-- That of the deciding attempt; 0 for none.
ALTER TABLE results ADD COLUMN transcript INTEGER NOT NULL DEFAULT 0;
)sql",
                                    R"sql(
-- The jobs that failed, flaked or failed as expected, which are few among the results.
CREATE INDEX results_with_failures ON results (run, status, signature, milliseconds, wasted)
  WHERE status BETWEEN 1 AND 3;
)sql",
                                    R"sql(
-- The signatures for which a run's header has an answer of `dejaroc blame`.
CREATE TABLE blamed (signature TEXT NOT NULL, run INTEGER NOT NULL REFERENCES runs, PRIMARY KEY (signature, run)) WITHOUT ROWID;
-- The jobs that failed in some of the tries of `dejaroc stress`. `run` keeps a try of each kind.
CREATE TABLE stressed (run INTEGER NOT NULL REFERENCES runs, file TEXT NOT NULL, toolchain TEXT NOT NULL,
  board TEXT NOT NULL, failures INTEGER NOT NULL, tries INTEGER NOT NULL);
)sql"};

// The version that the file is at. Throws if it must not be touched.
size_t checked_version(const Database& database, size_t known) {
  Query query(database,
              "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
              "FROM pragma_application_id, pragma_user_version");
  query.next();
  const auto version = static_cast<size_t>(query.integer(1));
  if (query.integer(0) != kApplicationId &&
      (query.integer(0) != 0 || version != 0 || query.integer(2) != 0)) {
    sys::fail("{} is the database of another program; give another --db", database.path());
  }
  if (version > known) {
    sys::fail("the database {} has schema version {}, and this dejaroc reads up to {}; use a newer dejaroc",
              database.path(), version, known);
  }
  return version;
}

}  // namespace

std::span<const char* const> migrations() { return kMigrations; }

bool is_current(const Database& database) {
  return checked_version(database, kMigrations.size()) == kMigrations.size();
}

void migrate(const Database& database, std::span<const char* const> steps) {
  if (checked_version(database, steps.size()) == steps.size()) return;
  Transaction transaction(database);
  // Another process may have got here first.
  for (const char* step : steps.subspan(checked_version(database, steps.size()))) database.sql().exec(step);
  database.sql().exec(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, steps.size()));
  transaction.commit();
}

}  // namespace store
