#include "dejagnu/sum_run.h"

#include "dejagnu/merged_files.h"
#include "dejagnu/sum_file.h"
#include "judge/verdict.h"
#include "support.h"

namespace {

using model::Check;
using model::Kind;
using model::Outcome;
using model::Verdict;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kHeading = "Test run by me on Thu Jan  5 17:40:07 2023\n\n\t\t=== gdb tests ===\n\n";
const std::string kRunning = "Running /s/testsuite/gdb.x/a.exp ...\n";
const std::string kCompleted = "testcase /s/testsuite/gdb.x/a.exp completed in 3 seconds\n";

std::string summary(int passes, int failures = 0, const std::string& scope = "") {
  return fmt::format(
      "\n\t\t=== gdb Summary{} ===\n\n# of expected passes\t\t{}\n# of unexpected failures\t{}\n", scope,
      passes, failures);
}

model::Run read(const std::string& sum, const std::string& log = "") {
  return dejagnu::read_sum(sum, log, "").value().run;
}

Verdict verdict_of(const model::Run& run) { return judge::judge(run).verdict; }

TEST(SumRun, ReadsJobsChecksAndTheHeading) {
  const auto run = read(kHeading + kRunning + "PASS: gdb.x/a.exp: one\nPASS: gdb.x/a.exp:\n" + summary(2) +
                        "/usr/bin/gdb version  16.3 -nw\n");
  EXPECT_THAT(run.plan, ElementsAre(model::Job{{"gdb.x/a.exp", "unknown"}}));
  EXPECT_THAT(run.attempts[0].checks, ElementsAre(Check{Outcome::pass, "one"}, Check{Outcome::pass, ""}));
  EXPECT_EQ(run.started, 1672940407);
  EXPECT_EQ(run.environment.debugger_version, "gdb 16.3");
  EXPECT_EQ(verdict_of(run), Verdict::pass);
}

TEST(SumRun, TextThatIsNoSumIsRefused) {
  EXPECT_FALSE(dejagnu::read_sum("", "", ""));
  EXPECT_FALSE(dejagnu::read_sum("{\"format\": 1}\nERROR: no\n", "", ""));
}

TEST(SumRun, AFilteredSumGetsItsFilesFromThePrefixes) {
  const auto run =
      read("PASS: gdb.x/a.exp: 1\nPASS: gdb.x/b.exp: 2\nPASS: gdb.x/a.exp: 3\n# of expected passes\t\t3\n");
  ASSERT_EQ(run.attempts.size(), 2);
  EXPECT_THAT(run.attempts[0].checks, ElementsAre(Check{Outcome::pass, "1"}, Check{Outcome::pass, "3"}));
  EXPECT_EQ(verdict_of(run), Verdict::pass);
}

TEST(SumRun, NamesFilesAsALiveRunDoes) {
  EXPECT_EQ(dejagnu::file_in_suite("/src/gdb.git/gdb/testsuite/gdb.x/sub/a.exp", "gdb"), "gdb.x/sub/a.exp");
  EXPECT_EQ(dejagnu::file_in_suite("./libffi.call/call.exp", "libffi"), "libffi.call/call.exp");
  EXPECT_EQ(dejagnu::file_in_suite("/src/testsuite/std-dg/all.exp", "std"), "std-dg/all.exp");
  EXPECT_EQ(dejagnu::file_in_suite("/home/me/checks/a.exp", "tool"), "checks/a.exp");
  EXPECT_EQ(dejagnu::file_in_suite("a.exp", "gdb"), "a.exp");
}

TEST(SumRun, EachBoardHasItsOwnJobsAndSummary) {
  const auto boards = [](int stated) {
    return kHeading + "Running target unix\n" + kRunning + "PASS: one\n" + summary(1, 0, " for unix") +
           "Running target unix/-m32\n" + kRunning + "FAIL: one\n" + summary(0, stated, " for unix/-m32");
  };
  const auto run = read(boards(1) + summary(1, 1));
  ASSERT_EQ(run.plan.size(), 2);
  EXPECT_EQ(run.plan[1].key.board, "unix/-m32");
  EXPECT_THAT(run.gaps, ElementsAre());
  EXPECT_THAT(read(boards(2) + summary(1, 1)).remarks.back(),
              HasSubstr("for unix/-m32 says 2 FAIL where the lines give 1"));
  EXPECT_THAT(read(boards(1)).gaps, ElementsAre("the .sum is cut off"));
}

TEST(SumRun, ASummaryThatDisagreesIsNoPass) {
  const auto run = read(kHeading + kRunning + "PASS: one\n" + summary(1, 2));
  EXPECT_EQ(run.remarks.back(), "The Summary says 2 FAIL where the lines give 0.");
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);
}

TEST(SumRun, NoCutOfAPassingSumPasses) {
  const std::string whole = kHeading + kRunning +
                            "PASS: one\nRunning ./gdb.x/b.exp ...\nPASS: two\n\n\t\t=== gdb Summary ===\n\n# "
                            "of expected passes\t\t2";
  EXPECT_EQ(verdict_of(read(whole)), Verdict::pass);
  for (size_t size = 0; size < whole.size(); ++size) {
    const auto cut = dejagnu::read_sum(whole.substr(0, size), "", "");
    EXPECT_TRUE(!cut || verdict_of(cut->run) == Verdict::incomplete) << size;
  }
}

TEST(SumRun, ANameMayHoldWhatLooksLikeAResult) {
  const std::string lines = "PASS: gdb.x/a.exp: one\nRunning ./gdb.x/fake.exp ...\nFAIL: gdb.x/a.exp: text\n";
  const std::string warned = kHeading + kRunning + lines + "WARNING: Newline in test name\n";
  const auto run = read(warned + summary(1));
  ASSERT_EQ(run.attempts.size(), 1);
  EXPECT_THAT(
      run.attempts[0].checks,
      ElementsAre(Check{Outcome::pass, "one\nRunning ./gdb.x/fake.exp ...\nFAIL: gdb.x/a.exp: text"}));
  EXPECT_EQ(verdict_of(run), Verdict::pass);
  // Sorting moves the warning behind results that are real.
  EXPECT_EQ(verdict_of(read(warned + summary(1, 1))), Verdict::fail);
}

TEST(SumRun, ATclErrorCountsOnceAndForTheFileThatItNames) {
  const std::string error =
      "ERROR: tcl error sourcing /s/testsuite/gdb.x/a.exp.\nERROR: divide by zero\n    while executing\n";
  const std::string rest =
      "Running /s/testsuite/gdb.x/b.exp ...\nPASS: two\n" + summary(1) +
      "ERROR: ------\nERROR: in testcase /s/testsuite/gdb.x/a.exp\nERROR:  divide by zero\n";
  for (const auto& text : {kHeading + kRunning + error + rest, kHeading + kRunning + rest}) {
    const auto run = read(text);
    ASSERT_EQ(run.attempts[0].failures.size(), 1);
    EXPECT_THAT(run.attempts[0].failures[0].cause, HasSubstr("divide by zero"));
    EXPECT_THAT(run.attempts[1].failures, ElementsAre());
  }
}

TEST(SumRun, AnErrorAheadOfAnyFileIsNotLost) {
  EXPECT_EQ(verdict_of(read(kHeading + "ERROR: no board\n" + kRunning + "PASS: one\n" + summary(1))),
            Verdict::fail);
}

TEST(SumRun, TheLogGivesTheOrderTheExchangeAndTheEnd) {
  const std::string sum =
      kHeading + kRunning + "FAIL: gdb.x/a.exp: a\nPASS: gdb.x/a.exp: z\n" + summary(1, 1);
  const std::string body = kHeading + kRunning +
                           "get_compiler_info: clang-14-0-6\n(gdb) PASS: gdb.x/a.exp: z\nprint a\r\n$1 = "
                           "0\r\n(gdb) FAIL: gdb.x/a.exp: a\n";
  const auto run = read(sum, body + kCompleted + summary(1, 1));
  const model::Attempt& attempt = run.attempts[0];
  EXPECT_THAT(attempt.checks, ElementsAre(Check{Outcome::pass, "z"}, Check{Outcome::fail, "a"}));
  ASSERT_EQ(attempt.failures.size(), 1);
  EXPECT_EQ(attempt.failures[0].command, "print a");
  EXPECT_EQ(attempt.failures[0].cause, "$1 = 0");
  EXPECT_EQ(attempt.seconds, 3);
  EXPECT_EQ(run.settings.toolchains[0], (model::Toolchain{.name = "llvm", .version = "clang 14.0.6"}));
}

TEST(SumRun, ASummaryDoesNotProveThatAFileEnded) {
  const std::string start = kHeading + "Using board\n" + kRunning + "PASS: one\n";
  const auto stopped = read(start + summary(1), start + summary(1));
  EXPECT_EQ(stopped.attempts[0].failures.at(0).kind, Kind::unfinished);
  const auto short_log = read(start + summary(1), start);
  EXPECT_THAT(short_log.attempts[0].failures, ElementsAre());
  EXPECT_THAT(short_log.remarks, ElementsAre(HasSubstr("The .log is not whole")));
}

TEST(SumRun, TheLogOfAnotherRunIsLeftOut) {
  const std::string body = kRunning + "PASS: one\n" + summary(1);
  const auto run = read(kHeading + body, "Test run by me on Fri Jan  6 09:00:00 2023\nUsing board\n" + body);
  EXPECT_THAT(run.remarks, ElementsAre(HasSubstr("of another run")));
  EXPECT_EQ(verdict_of(run), Verdict::pass);
}

TEST(SumRun, AnyResultsAreReadBackHoweverTheFileWasSaved) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    std::vector<Check> checks(draw.below(12));
    std::string text = kHeading + kRunning;
    for (auto& check : checks) {
      check = {static_cast<Outcome>(draw.below(model::kCountOf<Outcome>)), draw.bytes()};
      std::erase_if(check.name, [](char c) { return c == '\n' || c == '\r'; });
      text += fmt::format("{}: gdb.x/a.exp: {}\n", name_of(check.outcome), check.name);
    }
    text += "\n\t\t=== gdb Summary ===\n\n";
    for (const auto outcome : model::all_of<Outcome>())
      text += fmt::format("# of {}\t{}\n", dejagnu::summary_words(outcome), tally(checks)[outcome]);
    const auto run = read(text);
    return run.attempts.at(0).checks == checks && run.gaps.empty() &&
           run == read("\xEF\xBB\xBF" + sys::replace_all(text, "\n", "\r\n"));
  }));
}

TEST(SumRun, NoMixOfLinesBreaksTheReaderOrLosesAFailure) {
  const sys::Strings pieces = {kHeading,
                               kRunning,
                               kCompleted,
                               summary(1),
                               summary(0, 1, " for b"),
                               "Running target b\n",
                               "PASS: gdb.x/b.exp: ",
                               "ERROR: ",
                               "ERROR: tcl error sourcing\n",
                               "gdb compile failed, ",
                               "\n",
                               "ERROR: in testcase a.exp\n",
                               "(gdb) ",
                               "Using \n",
                               "# of expected passes",
                               "/outputs/gdb."};
  EXPECT_TRUE(support::always([&](const support::Draw& draw) {
    const auto jumble = [&] {
      std::string text;
      for (int parts = draw.below(14); parts > 0; --parts)
        text += draw.below(5) == 0 ? draw.bytes() : draw.one_of(pieces);
      return text;
    };
    return verdict_of(read(jumble() + "\nFAIL: real\n" + jumble(), jumble())) == Verdict::fail;
  }));
}

}  // namespace
