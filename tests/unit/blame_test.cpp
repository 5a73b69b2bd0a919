#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "blame/inquiry.h"
#include "support.h"

namespace {

using blame::Answer;
using blame::Parts;
using support::Draw;

// How likely a job is to fail in a mix; negative where the mix cannot start.
using World = std::function<double(Parts mix, size_t job)>;

std::vector<Answer> answers(const World& world, const blame::Circumstances& circumstances, size_t jobs = 1,
                            unsigned seed = 1) {
  std::mt19937 random(seed);
  const blame::Lab lab = [&](const std::vector<blame::Request>& requests, blame::Counts& counts) {
    for (const auto& request : requests) {
      EXPECT_EQ(request.mix & ~circumstances.differing, 0);
      for (const size_t job : request.jobs) {
        blame::Count& count = counts[{request.mix, job}];
        const double chance = world(request.mix, job);
        for (int i = 0; i < request.tries; ++i)
          ++(chance < 0                                    ? count.unclear
             : std::bernoulli_distribution(chance)(random) ? count.failed
                                                           : count.passed);
      }
    }
  };
  std::vector<size_t> places(jobs);
  std::iota(places.begin(), places.end(), 0);
  blame::Counts counts;
  return inquire(places, circumstances, lab, counts);
}

TEST(Blame, NamesExactlyThePartsThatFailTogether) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const auto guilty = static_cast<Parts>(1 + draw.below(511)) & static_cast<Parts>(draw.below(512));
    const Parts differing = guilty | static_cast<Parts>(draw.below(512));
    const Answer answer =
        answers([&](Parts mix, size_t) { return (mix & guilty) == guilty ? 1 : 0; }, {differing})[0];
    return answer.parts == guilty &&
           answer.kind == (guilty == 0 ? Answer::Kind::machine : Answer::Kind::parts);
  }));
}

TEST(Blame, AMixThatCannotStartNeverMakesAWrongAnswer) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const Parts differing = blame::kDebugger | blame::kCompiler | blame::kSuite;
    const Parts guilty =
        draw.one_of(std::vector{blame::kDebugger, blame::kSuite, blame::kDebugger | blame::kCompiler});
    const Parts broken = static_cast<Parts>(draw.below(512)) & differing;
    const Answer answer =
        answers([&](Parts mix, size_t) { return mix == broken              ? -1
                                                : (mix & guilty) == guilty ? 1
                                                                           : 0; },
                {differing})[0];
    return answer.kind == Answer::Kind::unknown || answer.parts == guilty;
  }));
}

TEST(Blame, AFlakeIsNotBlamedOnAChangeAndARareRegressionIs) {
  const blame::Circumstances circumstances{blame::kDebugger | blame::kSuite};
  int wrong = 0;
  int found = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    const double rate = 0.1 + 0.2 * (seed % 5);
    const Answer flake = answers([&](Parts, size_t) { return rate; }, circumstances, 1, seed)[0];
    const Answer change = answers([&](Parts mix, size_t) { return (mix & blame::kSuite) != 0 ? rate : 0; },
                                  circumstances, 1, seed)[0];
    wrong += (flake.parts != 0 ? 1 : 0) + (change.parts != 0 && change.parts != blame::kSuite ? 1 : 0);
    found += change.parts == blame::kSuite ? 1 : 0;
  }
  EXPECT_LE(wrong, 2);
  EXPECT_GT(found, 400);
}

TEST(Blame, JobsThatDisagreeAreSplit) {
  const auto found = answers(
      [](Parts mix, size_t job) {
        return (mix & (job % 2 == 0 ? blame::kDebugger : blame::kFlags)) != 0 ? 1 : 0;
      },
      {blame::kDebugger | blame::kFlags}, 5);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(std::tie(found[0].parts, found[0].jobs),
            std::tuple(blame::kDebugger, std::vector<size_t>{0, 2, 4}));
  EXPECT_EQ(std::tie(found[1].parts, found[1].jobs), std::tuple(blame::kFlags, std::vector<size_t>{1, 3}));
}

TEST(Blame, ASideThatIsNotWhatItWasProvesNothing) {
  EXPECT_EQ(answers([](Parts, size_t) { return 1; }, {.doubt_of_good = "it changed"})[0].kind,
            Answer::Kind::unknown);
  EXPECT_EQ(answers([](Parts, size_t) { return 0; }, {.doubt_of_bad = "it changed"})[0].kind,
            Answer::Kind::unknown);
  EXPECT_EQ(answers([](Parts, size_t) { return 0; }, {})[0].kind, Answer::Kind::flaky);
}

}  // namespace
