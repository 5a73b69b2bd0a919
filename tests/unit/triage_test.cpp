#include "store/triage.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "judge/verdict.h"
#include "store/runs.h"
#include "store/sql.h"
#include "support.h"
#include "sys/clock.h"
#include "sys/files.h"

namespace {

using support::attempt_of;
using testing::ElementsAre;

class Triage : public testing::Test {
 protected:
  // A letter for each of the files a, b, c and so on: . passes, s skips, and - is not in the run. A capital
  // fails with that cause, and ~ fails with the cause Z and passes on a retry.
  model::Run run_with(std::string_view letters) {
    std::vector<model::Attempt> attempts;
    for (size_t i = 0; i < letters.size(); ++i) {
      const model::JobKey job{fmt::format("gdb.x/{:c}.exp", static_cast<char>('a' + i)), "gcc"};
      const char letter = letters[i];
      if (letter == '~' || std::isupper(letter) != 0)
        attempts.push_back(attempt_of({fmt::format("FAIL: {}", letter == '~' ? 'Z' : letter)}, job));
      if (letter == '~' || letter == '.') attempts.push_back(attempt_of({"PASS: Z"}, job));
      if (letter == 's') attempts.push_back(attempt_of({"UNTESTED: Z"}, job));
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

  // "failing A: 2 jobs, 4 in 3, run2 after run1".
  sys::Strings ranked(const store::TriageQuery& query = {}) const {
    sys::Strings lines;
    for (const auto& cause : store::triage(database_, query).causes) {
      lines.push_back(fmt::format("{} {}: {} jobs, {} in {}, {} after {}",
                                  cause.urgency.present ? model::name_of(cause.urgency.state) : "gone",
                                  cause.signature.back(), cause.cost.jobs, cause.cost.failures,
                                  cause.cost.runs, cause.since.id,
                                  cause.without ? cause.without->id : "none"));
    }
    return lines;
  }

  sys::TempDir directory_;
  store::Database database_{directory_.path() / "db"};
  int runs_ = 0;
};

TEST_F(Triage, CostRanksButWhatIsGoneComesLast) {
  store_each({"GGGG", "GGGG", "A...", "ABB.", "ABBC"});
  EXPECT_THAT(
      ranked(),
      ElementsAre("failing B: 2 jobs, 4 in 2, run4 after run3", "failing A: 1 jobs, 3 in 3, run3 after run2",
                  "failing C: 1 jobs, 1 in 1, run5 after run4", "gone G: 4 jobs, 8 in 2, run1 after none"));
  EXPECT_THAT(ranked({.offset = 2, .limit = 5, .only_present = true}), ElementsAre(testing::HasSubstr("C:")));
  EXPECT_THAT(ranked({.offset = 9}), ElementsAre());
  EXPECT_EQ(ranked({.window = {.last_runs = 1}})[0], "failing B: 2 jobs, 2 in 1, run5 after none");
}

TEST_F(Triage, ARunThatDidNotTestTheJobNeitherEndsNorBeginsACause) {
  store_each({"..", "-.", "A.", "s.", "A.", "-."});
  EXPECT_THAT(ranked(), ElementsAre("failing A: 1 jobs, 2 in 2, run3 after run1"));
  model::Run later = run_with("-.");
  later.started += 31 * sys::kDay;
  store(std::move(later));
  EXPECT_THAT(ranked(), ElementsAre(testing::StartsWith("gone A")));
}

TEST_F(Triage, ACauseThatCameBackDatesFromItsReturn) {
  store_each({"A", ".", "A", "A"});
  EXPECT_THAT(ranked(), ElementsAre("failing A: 1 jobs, 3 in 3, run3 after run2"));
}

TEST_F(Triage, AFlakeStaysUntilItHasLongBeenQuiet) {
  store_each({".A", "~.", ".A", "~.", ".A", ".."});
  EXPECT_THAT(ranked(), ElementsAre("flaky A: 1 jobs, 3 in 3, run1 after none",
                                    "flaky Z: 1 jobs, 2 in 2, run2 after run1"));
  store_each(sys::Strings(8, ".."));
  EXPECT_THAT(ranked(), ElementsAre(testing::StartsWith("flaky A"), testing::StartsWith("gone Z")));
}

TEST_F(Triage, ANewConfigurationIsComparedWithTheOneBefore) {
  store_each({".B"});
  model::Run run = run_with("AB");
  run.labels["branch"] = "topic";
  run.environment.debugger_version = "new";
  store(std::move(run));
  EXPECT_THAT(ranked(), ElementsAre("failing B: 1 jobs, 2 in 2, run1 after none",
                                    "failing A: 1 jobs, 1 in 1, run2 after run1"));
  EXPECT_THAT(store::triage(database_, {}).causes[1].changed,
              testing::Contains(testing::Field(&model::Difference::after, "topic")));
}

TEST_F(Triage, PullRequestsCountOnlyIfAskedForAndReprosNever) {
  model::Run pull = run_with("A");
  pull.labels["pull_request"] = "7";
  store(std::move(pull));
  model::Run repro = run_with("-B");
  repro.origin = model::Origin::repro;
  store(std::move(repro));
  EXPECT_THAT(ranked(), ElementsAre());
  EXPECT_THAT(ranked({.pull_requests = true}), ElementsAre(testing::StartsWith("failing A")));
}

TEST_F(Triage, SignaturesThatAnEarlierReleaseStoredAreRenewed) {
  store_each({"..", "AB", "AB"});
  database_.sql().exec(
      "INSERT INTO words VALUES (1000, 'one old name'); UPDATE results SET signature = 1000 WHERE status = "
      "1");
  EXPECT_THAT(ranked(), testing::UnorderedElementsAre("failing A: 1 jobs, 2 in 2, run2 after run1",
                                                      "failing B: 1 jobs, 2 in 2, run2 after run1"));
  store_each({"A."});
  EXPECT_EQ(ranked()[0], "failing A: 1 jobs, 3 in 3, run2 after run1");
}

TEST(TriageOfAnyHistory, CountsEachFailureOnceAndPutsNothingGoneFirst) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    trends::Past past{.tracks = {{1, {}}},
                      .has_tested = [](size_t run, int64_t file, int64_t) { return (run + file) % 5 != 0; }};
    std::map<std::pair<int, int>, std::vector<trends::Sighting>> sightings;
    size_t failures = 0;
    for (size_t run = 0, runs = 1 + draw.below(20); run < runs; ++run) {
      past.started.push_back(static_cast<double>(run));
      past.tracks[1].runs.push_back(run);
      for (int file = 0; file < 4; ++file) {
        if (!past.has_tested(run, file, 1) || draw.below(2) == 0) continue;
        sightings[{file, draw.below(3)}].push_back({run, static_cast<model::Status>(1 + draw.below(3))});
        ++failures;
      }
    }
    std::vector<trends::Trail> trails;
    trails.reserve(sightings.size());
    for (const auto& [key, own] : sightings)
      trails.push_back({std::to_string(key.second), key.first, 1, own});
    const auto causes = rank_causes(trails, past);
    for (const auto& cause : causes) {
      failures -= cause.cost.failures;
      const trends::Onset onset = onset_of(cause, past);
      if (onset.first > onset.trail->last().run || onset.without >= onset.first) return false;
    }
    return failures == 0 &&
           std::ranges::is_partitioned(causes, [](auto& one) { return one.urgency.present; });
  }));
}

}  // namespace
