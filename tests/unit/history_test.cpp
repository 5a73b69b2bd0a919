#include "store/history.h"

#include "judge/verdict.h"
#include "store/runs.h"
#include "support.h"
#include "sys/files.h"

namespace {

using support::attempt_of;
using testing::ElementsAre;
using trends::Factor;
using trends::Rate;

const model::JobKey kJob{"gdb.x/a.exp", "gcc"};

TEST(Flakiness, TheIntervalIsWilsons) {
  const auto [low, high] = Rate{10, 100}.interval();
  EXPECT_NEAR(low, 0.0552, 1e-4);
  EXPECT_NEAR(high, 0.1744, 1e-4);
  EXPECT_EQ((Rate{0, 10}.interval().low), 0);
  EXPECT_NEAR((Rate{0, 10}.interval().high), 0.2775, 1e-4);
}

TEST(Flakiness, FewTriesRankBelowMany) {
  std::vector<trends::FlakyJob> jobs = {{{"few"}, {1, 2}}, {{"many"}, {40, 100}}};
  trends::rank(jobs);
  EXPECT_EQ(jobs[0].job.file, "many");
}

TEST(Flakiness, ChanceIsNoAssociation) {
  const auto found = [](Rate a, Rate b) {
    return trends::find_association(Factor::host, std::vector<trends::Share>{{"a", a}, {"b", b}}).has_value();
  };
  // The chances are 1 in 70 and 1 in 252, and the bar with two values is 1 in 200.
  EXPECT_FALSE(found({4, 4}, {0, 4}));
  EXPECT_TRUE(found({5, 5}, {0, 5}));
  EXPECT_FALSE(found({12, 100}, {6, 100}));
  EXPECT_FALSE(found({50, 50}, {0, 0}));
}

TEST(Flakiness, ABadHostDoesNotBlameItsKindOfGpu) {
  std::vector<trends::Association> found = {{Factor::gpu, "gfx90a", {21, 100}},
                                            {Factor::host, "bad", {20, 25}}};
  trends::drop_explained(found);
  EXPECT_THAT(found, ElementsAre(testing::Field(&trends::Association::value, "bad")));
}

class History : public testing::Test {
 protected:
  // A letter for each attempt: P passes, F fails, S skips.
  model::Run run_with(std::string_view letters) {
    std::vector<model::Attempt> attempts;
    for (const char letter : letters) {
      attempts.push_back(attempt_of({letter == 'P' ? "PASS: x" : letter == 'F' ? "FAIL: x" : "UNTESTED: x"}));
      attempts.back().seconds = 2;
    }
    model::Run run = support::run_of(std::move(attempts));
    run.id = fmt::format("run{}", ++runs_);
    run.started += runs_;
    return run;
  }

  void store(model::Run run) {
    store::save_run(database_, judge::judged(std::move(run)), store::logs_in({}));
  }
  void store_each(const sys::Strings& runs) {
    for (const auto& letters : runs) store(run_with(letters));
  }

  sys::TempDir directory_;
  store::Database database_{directory_.path() / "db"};
  int runs_ = 0;
};

TEST_F(History, CountsFlakesAmongTheRunsThatCouldShowOne) {
  store_each({"P", "FFP", "P", "FF", "S"});
  const auto jobs = store::flaky_jobs(database_);
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].rate, (Rate{1, 3}));
  EXPECT_EQ(jobs[0].failed_runs, 1);
  EXPECT_EQ(jobs[0].wasted_seconds, 4);
  EXPECT_EQ(jobs[0].last_run, "run2");
  EXPECT_EQ(store::flake_rate(database_, kJob), (Rate{1, 3}));
  EXPECT_EQ(store::flake_rate(database_, {"gdb.x/a.exp", "llvm"}), Rate());
  EXPECT_TRUE(store::flaky_jobs(database_, {.last_runs = 3}).empty());
}

TEST_F(History, LeavesOutWhatSaysNothingAboutFlakes) {
  auto reused = run_with("P");
  reused.attempts[0].reused_from = "earlier";
  store(reused);
  auto repro = run_with("FP");
  repro.origin = model::Origin::repro;
  store(repro);
  for (const auto standing : {model::Standing::spoiled, model::Standing::interrupted}) {
    auto run = run_with("FP");
    run.attempts[0].standing = standing;
    store(run);
  }
  EXPECT_EQ(store::flake_rate(database_, kJob), (Rate{0, 2}));
  EXPECT_EQ(store::file_history(database_, kJob.file).size(), 3);
}

TEST_F(History, ARunThatIsStoredAgainCountsOnce) {
  const auto run = run_with("FP");
  store(run);
  store(run);
  EXPECT_EQ(store::flake_rate(database_, kJob), (Rate{1, 1}));
}

TEST_F(History, AFailureThatTheSameBuildDidNotRepeatIsAFlake) {
  for (const auto& [letters, commit] : {std::pair("F", "one"), {"P", "one"}, {"F", "two"}, {"P", "three"}}) {
    auto run = run_with(letters);
    run.labels["commit"] = commit;
    store(run);
  }
  EXPECT_EQ(store::flake_rate(database_, kJob), (Rate{1, 3}));
}

TEST_F(History, SaysWhichHostAndGpuAFlakeGoesWith) {
  for (int i = 0; i < 12; ++i) {
    auto run = run_with(i % 2 == 0 ? "FP" : "P");
    for (auto& attempt : run.attempts) attempt.host = i % 2 == 0 ? "bad" : "good";
    run.environment.gpus = {{.target = i % 2 == 0 ? "gfx908" : "gfx90a"}};
    store(run);
  }
  const auto associations = store::flaky_jobs(database_).at(0).associations;
  ASSERT_EQ(associations.size(), 2);
  EXPECT_EQ(associations[0].value, "gfx908");
  EXPECT_EQ(associations[1].value, "bad");
  EXPECT_EQ(associations[1].elsewhere, (Rate{0, 6}));
}

TEST_F(History, FindsWhereTheNewestFailureBeganAndEnded) {
  store_each({"F", "P", "S", "F", "S", "F", "FP", "P"});
  const auto results = store::file_history(database_, kJob.file);
  const trends::Streak streak = trends::series_of(results).at(0).streak.value();
  EXPECT_EQ(streak.last_good->run, "run2");
  EXPECT_EQ(streak.first_bad->run, "run4");
  EXPECT_EQ(streak.ended_by->run, "run7");
  EXPECT_EQ(streak.runs, 2);
}

TEST_F(History, ANewBranchIsComparedWithTheRunBeforeIt) {
  store_each({"P"});
  auto topic = run_with("F");
  topic.labels["branch"] = "topic";
  store(topic);
  const auto results = store::file_history(database_, kJob.file);
  EXPECT_EQ(trends::series_of(results).at(0).streak->last_good->run, "run1");
  EXPECT_EQ(store::file_history(database_, kJob.file, {.branch = "topic"}).size(), 1);
}

}  // namespace
