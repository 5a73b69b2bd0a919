#include "judge/diff.h"

#include "judge/verdict.h"
#include "support.h"

namespace {

using model::Verdict;
using support::attempt_of;
using support::run_of;
using testing::ElementsAre;

judge::Diff diff_of(model::Run before, model::Run after) {
  const auto one = judge::judged(std::move(before));
  const auto other = judge::judged(std::move(after));
  return judge::diff({&one}, {&other});
}

// "broken x!", where the mark means a regression.
sys::Strings words_of(const judge::Diff& diff) {
  sys::Strings words;
  for (const auto& one : diff.differences) {
    words.push_back(fmt::format("{} {}{}", model::name_of(one.change), one.check.value_or(one.cause),
                                one.regression ? "!" : ""));
  }
  return words;
}

sys::Strings changes(const sys::Strings& before, const sys::Strings& after) {
  return words_of(diff_of(run_of({attempt_of(before)}), run_of({attempt_of(after)})));
}

TEST(Diff, NamesEachKindOfChange) {
  EXPECT_THAT(changes({"PASS: a", "FAIL: b", "PASS: gone", "PASS: c", "PASS: d", "KFAIL: e", "FAIL: f"},
                      {"FAIL: a", "PASS: b", "PASS: g", "FAIL: h", "UNSUPPORTED: c", "KFAIL: d", "KPASS: e",
                       "FAIL: f"}),
              ElementsAre("broken a!", "fixed b", "new g", "new h!", "newly-skipped c!", "changed d",
                          "fixed e", "newly-skipped gone!"));
  EXPECT_THAT(changes({"PASS: gone", "PASS: a"}, {"PASS: a"}), ElementsAre("vanished gone"));
}

TEST(Diff, KnowsACheckByItsBareNameAndOrdinal) {
  EXPECT_THAT(changes({"FAIL: a (timeout)"}, {"PASS: a"}), ElementsAre("fixed a"));
  EXPECT_THAT(changes({"PASS: a", "FAIL: a"}, {"FAIL: a", "PASS: a"}), ElementsAre("broken a!", "fixed a"));
  EXPECT_THAT(changes({"PASS: f (1)"}, {"PASS: f (2)"}), ElementsAre("new f (2)", "vanished f (1)"));
}

TEST(Diff, AWrongValueThatBecomesACrashIsBroken) {
  EXPECT_THAT(changes({"FAIL: a"}, {"FAIL: a (GDB internal error)"}), ElementsAre("broken a!"));
}

TEST(Diff, AnErrorIsComparedThoughItHasNoCheck) {
  EXPECT_THAT(changes({"PASS: a"}, {"PASS: a", "ERROR: boom"}), ElementsAre("broken boom!"));
  EXPECT_THAT(changes({"PASS: a", "ERROR: boom"}, {"PASS: a"}), ElementsAre("fixed boom"));
}

TEST(Diff, AFileThatGivesUpLosesItsPasses) {
  EXPECT_THAT(changes({"PASS: a"}, {"UNSUPPORTED: no GPU"}), ElementsAre("new no GPU", "newly-skipped a!"));
}

TEST(Diff, ExpectationsOfTheSecondRunExcuseAChange) {
  auto after = run_of({attempt_of({"FAIL: a", "UNTESTED: b", "UNTESTED: c"})});
  after.expectations = {
      {.entries = {{.file = "gdb.x/a.exp", .checks = {"a"}},
                   {.file = "gdb.x/a.exp", .checks = {"b"}, .expect = model::Expect::unsupported}}}};
  EXPECT_THAT(words_of(diff_of(run_of({attempt_of({"PASS: a", "PASS: b", "PASS: c"})}), after)),
              ElementsAre("broken a", "newly-skipped b", "newly-skipped c!"));
}

TEST(Diff, AJobThatWasNotRunIsAGap) {
  const auto before = run_of({attempt_of({"FAIL: a"})});
  auto after = before;
  after.attempts.clear();
  const auto diff = diff_of(before, after);
  EXPECT_THAT(words_of(diff), ElementsAre());
  EXPECT_EQ(verdict_of(diff), Verdict::incomplete);
}

TEST(Diff, RunsWithNoJobInCommonDoNotPass) {
  const auto other = run_of({attempt_of({"PASS: a"}, {"gdb.x/b.exp", "gcc"})});
  EXPECT_EQ(verdict_of(diff_of(run_of({attempt_of({"PASS: a"})}), other)), Verdict::incomplete);
}

TEST(Diff, AnImportStandsForEachToolchain) {
  auto sum = run_of({attempt_of({"PASS: a"}, {"gdb.x/a.exp", "unknown"})});
  sum.origin = model::Origin::import;
  const auto diff =
      diff_of(sum, run_of({attempt_of({"PASS: a"}), attempt_of({"FAIL: a"}, {"gdb.x/a.exp", "llvm"})}));
  EXPECT_THAT(words_of(diff), ElementsAre("broken a!"));
  EXPECT_EQ(diff.compared_jobs, 2);
}

TEST(Diff, AnUnfinishedAttemptFixesNothingAndLosesNothing) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const auto lines = [&] {
      sys::Strings some(draw.below(6));
      for (auto& line : some)
        line = draw.one_of<std::string>({"PASS: ", "FAIL: ", "KFAIL: ", "UNTESTED: ", "ERROR: "}) +
               std::to_string(draw.below(3));
      return some;
    };
    const sys::Strings before = lines();
    sys::Strings after = lines();
    after.emplace_back("killed");
    const auto diff = diff_of(run_of({attempt_of(before)}), run_of({attempt_of(after)}));
    return diff.counts[judge::Change::fixed] == 0 && diff.counts[judge::Change::vanished] == 0 &&
           verdict_of(diff) == Verdict::fail && changes(before, before).empty();
  }));
}

}  // namespace
