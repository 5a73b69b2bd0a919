// Racy checks, names that GDB objects to, cut-off jobs, and the names that users give files.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "judge/cut_off.h"
#include "judge/verdict.h"
#include "model/file_names.h"
#include "model/name_faults.h"
#include "runner/leftovers.h"
#include "support.h"

namespace {

using support::attempt_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

sys::Strings racy_in(std::vector<model::Attempt> attempts) {
  return judge::judged(support::run_of(std::move(attempts))).judgement.jobs.at(0).racy;
}

TEST(Racy, NamesACheckThatDiffersBesideASteadyFailure) {
  const auto bad = attempt_of({"FAIL: steady", "FAIL: racy"});
  const auto good = attempt_of({"FAIL: steady", "PASS: racy"});
  EXPECT_THAT(racy_in({bad, good}), ElementsAre("racy"));
  EXPECT_THAT(racy_in({good, bad, good}), ElementsAre("racy"));
  EXPECT_THAT(racy_in({bad, bad}), IsEmpty());
}

TEST(Racy, SeesThroughRemarks) {
  const auto good = attempt_of({"FAIL: steady", "PASS: step"});
  for (const char* line : {"FAIL: step (timeout)", "FAIL: step (too far)", "KFAIL: step (PRMS: gdb/1)"})
    EXPECT_THAT(racy_in({attempt_of({"FAIL: steady", line}), good}), ElementsAre("step")) << line;
  const auto both = attempt_of({"PASS: print f", "FAIL: print f (1)"});
  EXPECT_THAT(racy_in({both, both}), IsEmpty());
}

TEST(Racy, LeavesOutOnlyTheEffectsOfWhatComesAndGoes) {
  EXPECT_THAT(racy_in({attempt_of({"FAIL: a (timeout)", "FAIL: b"}), attempt_of({"PASS: a", "PASS: b"})}),
              ElementsAre("a"));
  EXPECT_THAT(
      racy_in({attempt_of({"FAIL: a (timeout)", "FAIL: b"}), attempt_of({"FAIL: a (timeout)", "PASS: b"})}),
      ElementsAre("b"));
}

TEST(Racy, ComparesOnlyAttemptsThatCountOnOneKindOfGpu) {
  auto other = attempt_of({"PASS: a"});
  other.gpu_kind = "gfx90a";
  EXPECT_THAT(racy_in({attempt_of({"FAIL: a"}), other}), IsEmpty());
  auto spoiled = attempt_of({"FAIL: a"});
  spoiled.standing = model::Standing::spoiled;
  EXPECT_THAT(racy_in({spoiled, attempt_of({"PASS: a"})}), IsEmpty());
}

TEST(Racy, AreJustTheChecksWithBothOutcomes) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    std::vector<model::Attempt> attempts;
    std::map<std::string, std::set<std::string>> outcomes;
    for (int left = 1 + draw.below(4); left > 0; --left) {
      sys::Strings lines;
      for (const std::string name : {"a", "b", "c", "d"}) {
        const auto outcome = draw.one_of<std::string>({"PASS", "FAIL", "UNTESTED", ""});
        if (!outcome.empty()) lines.push_back(fmt::format("{}: {}", outcome, name));
        outcomes[name].insert(outcome);
      }
      attempts.push_back(attempt_of(lines));
    }
    sys::Strings expected;
    for (const auto& [name, seen] : outcomes) {
      if (seen.contains("PASS") && seen.contains("FAIL")) expected.push_back(name);
    }
    return std::ranges::is_permutation(racy_in(attempts), expected);
  }));
}

TEST(NameFaults, CountsANameOnceAndAPathEachTime) {
  const auto attempt = attempt_of({"PASS: a", "PASS: a", "FAIL: a", "PASS: file <suite>/x",
                                   "PASS: cd <attempt>", "PASS: f (1)", "PASS: f (2)"});
  const model::NameFaults faults = name_faults(attempt);
  EXPECT_THAT(faults.duplicates, ElementsAre(&attempt.checks[1]));
  EXPECT_THAT(faults.paths, ElementsAre(&attempt.checks[3], &attempt.checks[4]));
}

TEST(NameFaults, FollowsALibraryThatIgnoresTheLastParentheses) {
  const auto attempt = attempt_of(
      {"PASS: f (1)", "PASS: f (2)", "DUPLICATE: gdb.x/a.exp: f (2)", "PASS: g (1)", "PASS: g (2)"});
  EXPECT_EQ(name_faults(attempt).duplicates.size(), 2);
}

TEST(NameFaults, ManyFilesMakeOneSentence) {
  std::vector<model::Attempt> attempts;
  for (const char* toolchain : {"gcc", "llvm"}) {
    for (int i = 0; i < 50; ++i)
      attempts.push_back(attempt_of({"PASS: x", "PASS: x"}, {fmt::format("gdb.x/{}.exp", i), toolchain}));
  }
  EXPECT_THAT(judge::judged(support::run_of(attempts)).findings.notices,
              ElementsAre(HasSubstr("(\"x\") and 47 other files.")));
}

TEST(CutOff, AJobThatHungComesFirstAndHasItsOwnReason) {
  const auto cut = [](const char* file, judge::LastMoments moments) {
    auto attempt = attempt_of({"PASS: x", "killed"}, {file, "gcc"});
    attempt.standing = model::Standing::interrupted;
    attempt.seconds = moments.seconds;
    judge::mark_cut(attempt, moments);
    return attempt;
  };
  model::Run run = support::run_of({cut("gdb.x/a.exp", {9, 0, false}), cut("gdb.x/b.exp", {5, 4, true})});
  run.plan.push_back({.key = {"gdb.x/c.exp", "gcc"}});
  run.stopped = "past the deadline";
  const auto judged = judge::judged(run);
  const auto& jobs = judged.judgement.jobs;
  EXPECT_THAT(judged.findings.cut_off, ElementsAre(&jobs.at(1), &jobs.at(0)));
  EXPECT_EQ(jobs[0].reason, "past the deadline while it ran");
  EXPECT_EQ(jobs[1].reason, "past the deadline while it hung");
  EXPECT_EQ(jobs[2].reason, "past the deadline");

  run.attempts.push_back(attempt_of({"PASS: x"}, {"gdb.x/b.exp", "gcc"}));
  EXPECT_EQ(judge::judged(run).findings.cut_off.size(), 1);

  run.attempts.push_back(cut("gdb.x/b.exp", {5, 4, true}));
  run.attempts.back().number = 3;
  EXPECT_THAT(judge::judged(run).findings.notices,
              ElementsAre(HasSubstr("Attempt 3 of gdb.x/b.exp [gcc] hung")));
}

TEST(Leftovers, DejagnusOwnAreNotTheTests) {
  EXPECT_THAT(
      runner::left_by_the_test({{"sh", "-c exec > /dev/null 2>&1 && sleep 5 && ((kill -15"}, {"sleep", "5"}}),
      IsEmpty());
  EXPECT_THAT(runner::left_by_the_test({{"sleep", "50"}, {"gdbserver", ":1"}, {"sleep", "9"}}),
              ElementsAre("gdbserver", "sleep"));
}

TEST(FileNames, TheClosestFormWins) {
  const sys::Strings known = {"gdb.a/break.exp", "gdb.a/tbreak.exp", "gdb.b/break.exp", "x/gdb.a/break.exp"};
  for (const char* typed :
       {"gdb.a/break.exp", "gdb.a/break", "./gdb.a/break.exp", "gdb/testsuite/gdb.a/break.exp"})
    EXPECT_THAT(model::files_named(typed, known), ElementsAre(known[0])) << typed;
  EXPECT_THAT(model::files_named("tbreak", known), ElementsAre(known[1]));
  EXPECT_THAT(model::files_named("reak.exp", known), IsEmpty());
  const auto complaint = [&](const std::string& typed) {
    return support::error_of([&] { model::refuse_ambiguous(typed, model::files_named(typed, known)); });
  };
  EXPECT_THAT(complaint("break"), HasSubstr("gdb.a/break.exp, gdb.b/break.exp, x/gdb.a/break.exp"));
  for (const char* typed : {"gdb.a/", "*/break.exp", "tbreak.exp"}) EXPECT_EQ(complaint(typed), "") << typed;
}

}  // namespace
