#include "report/explanation.h"

#include <utility>

#include <gmock/gmock.h>

#include "judge/verdict.h"
#include "report/github.h"
#include "report/junit.h"

namespace {

using ::testing::HasSubstr;

model::Failure wrong_size() {
  return {.check = "size",
          .cause = "$2 = 4",
          .command = "print sizeof (count)",
          .detail = "$2 = 4",
          .place = "gdb.base/own.exp:4",
          .pattern = " = 8",
          .last_good = model::GoodReply{{"20261225-111424-6581f03b", "GDB 13.1"}, "$2 = 8"}};
}

TEST(Explanation, SetsThePatternBesideBothReplies) {
  EXPECT_EQ(report::explanation(wrong_size()),
            "gdb.base/own.exp:4  print sizeof (count)\n"
            "  expected   = 8\n"
            "  got       $2 = 4\n"
            "  last good $2 = 8        (run 6581f03b, GDB 13.1)");
}

TEST(Explanation, ALongReplyKeepsTheLineThatSaysWhatHappened) {
  const model::Failure failure{.check = "c",
                               .cause = "SIGSEGV",
                               .command = "continue",
                               .detail = "1\n2\n3\n4\nProgram received signal SIGSEGV\n6\n7\nPASS: x"};
  EXPECT_EQ(report::explanation(failure, 3),
            "(gdb) continue\n"
            "  got       … 3 lines\n"
            "          | 4\n"
            "          | Program received signal SIGSEGV\n"
            "          | 6\n"
            "          | … 2 lines more");
}

TEST(Explanation, LongRepliesAreShownWhereTheyDiffer) {
  const model::Failure failure{.check = "c",
                               .command = "x",
                               .detail = "1\n2\n3\n4\n5\n6\n7",
                               .last_good = model::GoodReply{{"a-1", ""}, "1\n2\n3\n4\nfive\n6\n7"}};
  EXPECT_THAT(report::explanation(failure, 3), AllOf(HasSubstr("| 5\n"), HasSubstr("| five\n")));
}

TEST(Explanation, TheFirstDifferenceIsShownUnlessTheFailureIsIt) {
  const model::Job planned{{"gdb.base/own.exp", "gcc"}};
  model::Attempt attempt{.parting = model::Parting{{"a-1", ""}, "break main", "line 3", "line 4"},
                         .failures = {wrong_size()}};
  const model::JobResult job{.job = &planned,
                             .status = model::Status::failed,
                             .deciding = &attempt,
                             .failures = {{attempt.failures.data()}}};
  EXPECT_EQ(report::job_explanation(job),
            "first differs from the last good run at  break main\n"
            "  got       line 4\n"
            "  last good line 3        (run 1)");
  attempt.parting->command = "print sizeof (count)";
  EXPECT_NE(report::job_explanation(job), "");
  attempt.parting->good = attempt.failures[0].last_good.value_or(model::GoodReply()).text;
  EXPECT_EQ(report::job_explanation(job), "");
}

TEST(Explanation, AnnotationsAndJunitPointAtTheLine) {
  model::Run run{.settings = {.suite = "/opt/rocm/tests/rocgdb/gdb/testsuite"},
                 .plan = {{{"gdb.base/own.exp", "gcc"}}}};
  run.attempts.push_back({.job = run.plan[0].key,
                          .complete = true,
                          .failures = {wrong_size()},
                          .checks = {{model::Outcome::fail, "size"}}});
  const model::JudgedRun judged = judge::judged(std::move(run));
  EXPECT_THAT(report::annotations(judged),
              HasSubstr(",file=gdb/testsuite/gdb.base/own.exp,line=4::wrong: size%0A"));
  EXPECT_THAT(report::junit_report(judged), HasSubstr(R"(file="gdb.base/own.exp" line="4")"));
}

}  // namespace
