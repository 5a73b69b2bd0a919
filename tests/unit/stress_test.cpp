#include "stress/stress.h"

#include <gtest/gtest.h>

#include <random>

namespace {

using model::Outcome;
using stress::Mode;

class Tries {
 public:
  void add(Mode mode, std::vector<model::Check> checks) {
    model::Attempt& attempt =
        attempts_.emplace_back(model::Attempt{.complete = true, .checks = std::move(checks)});
    for (int i = 0; i < std::ssize(attempt.checks); ++i) {
      if (attempt.checks[i].outcome == Outcome::fail)
        attempt.failures.push_back({.check = attempt.checks[i].name, .position = i});
    }
    tries_.push_back({mode, &attempt});
  }
  std::vector<stress::Finding> findings() const { return findings_in(tries_); }

 private:
  std::deque<model::Attempt> attempts_;
  std::vector<stress::Try> tries_;
};

TEST(Stress, ItsUsualTriesFindARaceOfOneInTenThatOnlyOneModeHas) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  int found = 0;
  for (int round = 0; round < 1000; ++round) {
    Tries tries;
    for (int i = 0; i < stress::kUsualTries; ++i)
      tries.add(Mode::load,
                {{std::bernoulli_distribution(0.1)(random) ? Outcome::fail : Outcome::pass, "a"}});
    found += static_cast<int>(tries.findings().size());
  }
  EXPECT_GE(found, 985);
}

TEST(Stress, NamesThePlainestModeUnlessAnotherIsClearlyWorse) {
  for (const auto& [failures, mode] : {std::pair{3, Mode::plain}, {7, Mode::read1}}) {
    Tries tries;
    for (int i = 0; i < 20; ++i) {
      tries.add(Mode::plain, {{i < 2 ? Outcome::fail : Outcome::pass, "a"}});
      tries.add(Mode::read1, {{i < failures ? Outcome::fail : Outcome::pass, "a"}});
    }
    EXPECT_EQ(tries.findings().at(0).mode, mode);
  }
}

TEST(Stress, ACheckMayBeAbsentAfterAFailureOrInAWholeMode) {
  Tries tries;
  tries.add(Mode::plain, {{Outcome::pass, "a"}, {Outcome::pass, "process 12345"}});
  tries.add(Mode::plain, {{Outcome::pass, "a"}, {Outcome::pass, "process 23456"}});
  tries.add(Mode::read1, {{Outcome::pass, "a"}});
  EXPECT_TRUE(tries.findings().empty());
  tries.add(Mode::plain, {{Outcome::fail, "a"}});
  EXPECT_EQ(tries.findings().size(), 1);
  tries.add(Mode::plain, {{Outcome::kfail, "a"}});
  const auto findings = tries.findings();
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].rates.at(Mode::plain), (trends::Rate{2, 4}));
  EXPECT_EQ(findings[1].rates.at(Mode::plain), (trends::Rate{1, 3}));
}

}  // namespace
