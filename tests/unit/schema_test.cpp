#include "store/schema.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "judge/verdict.h"
#include "store/runs.h"
#include "store/sql.h"
#include "support.h"
#include "sys/files.h"

namespace {

using testing::HasSubstr;

// Enough rows to spill out of SQLite's cache and into the file before the commit.
constexpr const char* kLargeStep =
    "DELETE FROM records; CREATE TABLE later AS WITH RECURSIVE n(i) AS "
    "(SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000) SELECT randomblob(1000) AS data FROM n";

class Schema : public testing::Test {
 protected:
  Schema() { store::save_run(store::Database(path_), judge::judged(run_), store::logs_in({})); }

  static std::vector<const char*> steps_with(std::initializer_list<const char*> more) {
    std::vector<const char*> steps(store::migrations().begin(), store::migrations().end());
    steps.insert(steps.end(), more);
    return steps;
  }

  void expect_unchanged() const {
    const store::Database database(path_);
    EXPECT_EQ(database.sql().execAndGet("PRAGMA integrity_check").getString(), "ok");
    EXPECT_FALSE(database.sql().tableExists("later"));
    EXPECT_EQ(store::load_run(database, run_.id), run_);
  }

  void expect_refused(const fs::path& path, const char* message) const {
    const std::string before = sys::read_file(path);
    EXPECT_THAT(support::error_of([&] { const store::Database database(path); }), HasSubstr(message));
    EXPECT_TRUE(sys::read_file(path) == before);
  }

  sys::TempDir directory_;
  fs::path path_ = directory_.path() / "db";
  model::Run run_ = support::run_of({support::attempt_of({"PASS: one", "FAIL: two"})});
};

TEST_F(Schema, AKillInAMigrationLeavesTheOldVersionWhole) {
  for (const char* journal : {"WAL", "DELETE"}) {
    const pid_t child = fork();
    if (child == 0) {
      const store::Database database(path_);
      database.sql().exec(fmt::format("PRAGMA journal_mode = {}; PRAGMA cache_size = 100", journal));
      database.sql().createFunction("die", 0, false, nullptr,
                                    [](sqlite3_context*, int, sqlite3_value**) { raise(SIGKILL); });
      store::migrate(database, steps_with({kLargeStep, "SELECT die()"}));
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    expect_unchanged();
  }
}

TEST_F(Schema, AStepThatFailsTakesBackThoseBeforeIt) {
  EXPECT_ANY_THROW(store::migrate(store::Database(path_), steps_with({kLargeStep, "no SQL"})));
  expect_unchanged();
}

TEST_F(Schema, AMigrationKeepsTheRunsAndShutsOutTheOlderProgram) {
  {
    const store::Database database(path_);
    for (int again = 0; again < 2; ++again)
      store::migrate(database, steps_with({"CREATE TABLE later (data)"}));
    EXPECT_TRUE(database.sql().tableExists("later"));
    EXPECT_EQ(store::load_run(database, run_.id), run_);
  }
  expect_refused(path_, "use a newer dejaroc");
}

TEST_F(Schema, OtherFilesAreRefusedAndLeftAlone) {
  const fs::path foreign = directory_.path() / "foreign";
  SQLite::Database(foreign.native(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec("CREATE TABLE runs (x)");
  expect_refused(foreign, "the database of another program");
  const fs::path text = directory_.path() / "text";
  sys::write_file(text, std::string(2000, 'x'));
  expect_refused(text, "not a database");
}

}  // namespace
