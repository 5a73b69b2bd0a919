#include "judge/verdict.h"

#include "support.h"

namespace {

using model::Status;
using model::Verdict;
using support::attempt_of;
using support::Draw;
using support::run_of;

Status status_of(const model::Run& run) { return judge::judge(run).jobs.at(0).status; }
Verdict verdict_of(const model::Run& run) { return judge::judge(run).verdict; }
Status after_retry(const sys::Strings& first, const sys::Strings& retry) {
  return status_of(run_of({attempt_of(first), attempt_of(retry)}));
}

model::Run with_entry(model::Run run, model::Expectation entry) {
  entry.file = "gdb.x/a.exp";
  run.expectations = {{.entries = {entry}}};
  return run;
}

model::Run with_baseline(const sys::Strings& before, const sys::Strings& now) {
  model::Run run = run_of({attempt_of(now)});
  run.baseline = {attempt_of(before)};
  run.policy.fail_on = model::FailOn::fresh;
  return run;
}

TEST(Verdict, WhatARetryClears) {
  EXPECT_EQ(after_retry({"PASS: a", "FAIL: b"}, {"PASS: a", "PASS: b"}), Status::flaky);
  EXPECT_EQ(after_retry({"PASS: a", "FAIL: no main"}, {"PASS: a", "PASS: c", "UNSUPPORTED: d"}),
            Status::failed);
  EXPECT_EQ(after_retry({"FAIL: a"}, {}), Status::failed);
  EXPECT_EQ(after_retry({"PASS: a", "killed"}, {"PASS: a", "UNSUPPORTED: no device"}), Status::failed);
  EXPECT_EQ(after_retry({"PASS: a", "FAIL: b", "PASS: c"}, {"PASS: a", "PASS: other", "UNSUPPORTED: gone"}),
            Status::failed);
  EXPECT_EQ(after_retry({"PASS: a", "FAIL: b"}, {"PASS: a", "PASS: b", "FAIL: c"}), Status::failed);
}

TEST(Verdict, AttemptsThatCountForNothingLeaveAJobNotRun) {
  for (const auto standing : {model::Standing::interrupted, model::Standing::spoiled}) {
    model::Run run = run_of({attempt_of({"PASS: a"})});
    run.attempts[0].standing = standing;
    EXPECT_EQ(status_of(run), Status::not_run);
    EXPECT_EQ(verdict_of(run), Verdict::incomplete);
  }
}

TEST(Verdict, AnExpiredEntryStillMatchesButFailsAStrictRun) {
  // run_of() starts its runs on 2027-01-15.
  model::Run run = with_entry(run_of({attempt_of({"FAIL: a"})}), {.expires = "2027-01-14"});
  EXPECT_EQ(verdict_of(run), Verdict::pass);
  run.policy.strict = true;
  EXPECT_EQ(verdict_of(run), Verdict::fail);
  EXPECT_EQ(verdict_of(with_entry(run, {.expires = "2027-01-15"})), Verdict::pass);
  const model::Run soon = with_entry(run, {.expires = "2027-01-29"});
  EXPECT_EQ(judge::judge(soon).expectations.at(0).days_left, 14);
}

TEST(Verdict, AFlakyEntryMayPassOrFail) {
  EXPECT_EQ(status_of(with_entry(run_of({attempt_of({"PASS: a"})}), {.expect = model::Expect::flaky})),
            Status::passed);
  EXPECT_EQ(status_of(with_entry(run_of({attempt_of({"FAIL: a"})}), {.expect = model::Expect::flaky})),
            Status::expected);
}

TEST(Verdict, TheBaselineExcusesOnlyTheSameFailure) {
  EXPECT_EQ(verdict_of(with_baseline({"FAIL: a"}, {"FAIL: a"})), Verdict::pass);
  EXPECT_EQ(verdict_of(with_baseline({"FAIL: a"}, {"FAIL: a", "FAIL: a"})), Verdict::fail);
  EXPECT_EQ(verdict_of(with_baseline({"FAIL: a"}, {"FAIL: a (GDB internal error)"})), Verdict::fail);
}

TEST(Verdict, TheBaselineDoesNotExcuseDyingSooner) {
  EXPECT_EQ(verdict_of(with_baseline({"PASS: a", "PASS: b", "killed"}, {"PASS: a", "PASS: b", "killed"})),
            Verdict::pass);
  EXPECT_EQ(verdict_of(with_baseline({"PASS: a", "PASS: b", "killed"}, {"PASS: a", "killed"})),
            Verdict::fail);
}

TEST(Verdict, ANewFailureBesideAnOldOneMustBeClearedLikeAnyOther) {
  model::Run run = with_baseline({"FAIL: old"}, {"FAIL: old", "FAIL: new"});
  run.attempts.push_back(attempt_of({"FAIL: old", "UNSUPPORTED: new"}));
  EXPECT_EQ(verdict_of(run), Verdict::fail);
  run.attempts.push_back(attempt_of({"FAIL: old", "PASS: new"}));
  EXPECT_EQ(verdict_of(run), Verdict::pass);
}

TEST(Verdict, SkippingWhatPassedInTheBaselineIsIncomplete) {
  const model::Run run = with_baseline({"PASS: a", "PASS: b"}, {"PASS: a", "UNSUPPORTED: no python"});
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);
  EXPECT_EQ(verdict_of(with_entry(run, {.expect = model::Expect::unsupported})), Verdict::pass);
  EXPECT_EQ(verdict_of(with_baseline({"PASS: a", "PASS: old name"}, {"PASS: a", "PASS: new name"})),
            Verdict::pass);
}

TEST(Verdict, OnlyAnEditMayTakePassesAway) {
  model::Run run = with_baseline({"PASS: a", "PASS: b", "PASS: c"}, {"PASS: a"});
  run.baseline[0].text_hash = run.attempts[0].text_hash = "same";
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);
  EXPECT_EQ(judge::judge(run).jobs.at(0).lost_passes, 2);
  run.attempts[0].text_hash = "edited";
  EXPECT_EQ(verdict_of(run), Verdict::pass);
  EXPECT_THAT(judge::judged(run).findings.notices, testing::ElementsAre(testing::HasSubstr("2 checks")));
}

TEST(Verdict, FixedMeansThatTheListedCheckRanAndPassed) {
  const auto status = [](const sys::Strings& lines, const model::Expectation& entry) {
    return status_of(with_entry(run_of({attempt_of(lines)}), entry));
  };
  EXPECT_EQ(status({"PASS: a", "PASS: b"}, {.checks = {"b"}}), Status::fixed);
  EXPECT_EQ(status({"PASS: a", "PASS: b2"}, {.pattern = "^b"}), Status::fixed);
  EXPECT_EQ(status({"PASS: a"}, {}), Status::fixed);
  for (const char* line : {"PASS: other", "UNTESTED: b", "KFAIL: b"})
    EXPECT_EQ(status({"PASS: a", line}, {.checks = {"b"}}), Status::passed) << line;
  EXPECT_EQ(status({"PASS: b"}, {.checks = {"b", "c"}}), Status::passed);
  EXPECT_EQ(status({"PASS: a", "UNSUPPORTED: the rest"}, {}), Status::passed);
}

TEST(Verdict, AToolchainThatTestedNothingMakesTheRunIncomplete) {
  const model::Run run =
      run_of({attempt_of({"PASS: a"}), attempt_of({"UNSUPPORTED: a"}, {"gdb.x/a.exp", "llvm"})});
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);
  EXPECT_THAT(judge::judge(run).reasons, testing::ElementsAre("nothing was tested under llvm"));
}

TEST(Verdict, EveryReaderHasTheSameLeadingFailure) {
  const auto judged = judge::judged(run_of({attempt_of({"FAIL: a", "FAIL: b (GDB internal error)"})}));
  EXPECT_EQ(judged.judgement.jobs.at(0).leading_failure()->failure->check, "b");
  EXPECT_EQ(judged.findings.problems.at(0).signature, "crash: GDB internal error");
}

std::vector<model::Attempt> any_attempts(const Draw& draw) {
  const sys::Strings lines = {"PASS: a",        "PASS: b",     "FAIL: a",  "FAIL: b (timeout)",
                              "UNSUPPORTED: a", "UNTESTED: c", "KFAIL: b", "ERROR: e"};
  std::vector<model::Attempt> attempts;
  for (int n = 1 + draw.below(4); n > 0; --n) {
    sys::Strings drawn;
    for (int i = draw.below(4); i > 0; --i) drawn.push_back(draw.one_of(lines));
    if (draw.below(6) == 0) drawn.emplace_back("killed");
    attempts.push_back(attempt_of(drawn, {draw.one_of<std::string>({"a.exp", "b.exp"}), "gcc"}));
  }
  return attempts;
}

TEST(Verdict, GreenMeansThatEveryJobHasACleanWholeAttemptAndSomethingWasTested) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const auto judged = judge::judged(run_of(any_attempts(draw)));
    const auto& jobs = judged.judgement.jobs;
    return judged.judgement.verdict != Verdict::pass ||
           (std::all_of(jobs.begin(), jobs.end(),
                        [](auto& job) { return job.deciding->complete && job.deciding->failures.empty(); }) &&
            std::any_of(jobs.begin(), jobs.end(), [](auto& job) { return tested_something(*job.deciding); }));
  }));
}

TEST(Verdict, ASpoiledAttemptChangesNothingAndStrictIsNeverKinder) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    model::Run run = run_of(any_attempts(draw));
    const Verdict plain = verdict_of(run);
    model::Attempt spoiled = any_attempts(draw).front();
    spoiled.standing = model::Standing::spoiled;
    run.attempts.insert(run.attempts.begin() + draw.below(static_cast<int>(run.attempts.size()) + 1),
                        spoiled);
    const bool unchanged = verdict_of(run) == plain;
    run.policy.strict = true;
    return unchanged && (plain == Verdict::pass || verdict_of(run) != Verdict::pass);
  }));
}

}  // namespace
