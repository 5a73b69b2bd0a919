#include "store/read_lock.h"

#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

#include "store/sql.h"
#include "support.h"
#include "sys/files.h"

namespace {

// The writer's log grows past the length at which it is normally moved into the file.
TEST(ReadLock, AReaderOfAnIdleDatabaseSeesNothingOfAWriterThatComesLater) {
  const sys::TempDir directory;
  const fs::path path = directory.path() / "db";
  store::Database(path).sql().exec(
      "CREATE TABLE numbers AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
      "2000) "
      "SELECT 1 AS number, zeroblob(3000) AS padding FROM n");
  const auto sum = [](const store::Database& database) {
    return store::Query(database, "SELECT sum(number) FROM numbers").single();
  };
  // A connection must not be open across a fork, so the writer waits for the reader.
  const pid_t writer = fork();
  if (writer == 0) {
    (void)raise(SIGSTOP);
    store::Database(path).sql().exec("UPDATE numbers SET number = 2");
    _exit(0);
  }
  int status = 0;
  waitpid(writer, &status, WUNTRACED);
  {
    const auto reader = store::Database::for_reading(path);
    EXPECT_TRUE(store::is_read_in_place(path));
    kill(writer, SIGCONT);
    waitpid(writer, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(sum(reader), 2000);
  }
  EXPECT_FALSE(store::is_read_in_place(path));
  EXPECT_EQ(sum(store::Database::for_reading(path)), 4000);
}

}  // namespace
