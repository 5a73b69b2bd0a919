#include "judge/comparison.h"

#include "judge/diff.h"
#include "judge/verdict.h"
#include "pages/run_view.h"
#include "repro/reproduction.h"
#include "support.h"

namespace {

using model::Status;
using model::Verdict;
using support::Draw;
using support::run_of;

// "a" passes, "!a" fails and "?a" is skipped. The other words are endings.
model::Attempt attempt_of(std::string_view words) {
  sys::Strings lines;
  for (const auto word : sys::split(words, ' ')) {
    if (word.empty()) continue;
    lines.push_back(word == "killed"     ? "killed"
                    : word == "no-build" ? "gdb compile failed, a.c: error: no"
                    : word == "error"    ? "ERROR: no"
                    : word[0] == '!'     ? fmt::format("FAIL: {}", word.substr(1))
                    : word[0] == '?'     ? fmt::format("UNSUPPORTED: {}", word.substr(1))
                                         : fmt::format("PASS: {}", word));
  }
  return support::attempt_of(lines);
}

bool retry_clears(const model::Attempt& a, const model::Attempt& b) {
  return judge::judged(run_of({a, b})).judgement.jobs.at(0).status == Status::flaky;
}

bool repro_passes(const model::Attempt& a, const model::Attempt& b) {
  const auto original = judge::judged(run_of({a}));
  const auto rerun = judge::judged(run_of({b}));
  const repro::Target target = repro::choose_target(original, {.file = a.job.file});
  return repro::compare_rerun(target, rerun.judgement.jobs.at(0)).outcome == repro::RerunOutcome::passed;
}

bool baseline_excuses(const model::Attempt& a, const model::Attempt& b) {
  model::Run run = run_of({b, support::attempt_of({"PASS: something"}, {"gdb.x/other.exp", "gcc"})});
  run.baseline = {a};
  run.policy.fail_on = model::FailOn::fresh;
  return judge::judge(run).verdict == Verdict::pass;
}

bool diff_passes(const model::Attempt& a, const model::Attempt& b) {
  const auto before = judge::judged(run_of({a}));
  const auto after = judge::judged(run_of({b}));
  return verdict_of(judge::diff({&before}, {&after})) == Verdict::pass;
}

bool page_says_new(const model::Attempt& a, const model::Attempt& b) {
  const auto after = judge::judged(run_of({b}));
  return pages::run_view(pages::summary_of(after), after, pages::PreviousRun{run_of({a})}, {{a.job, a}},
                         pages::Files::all, {})
      .at("problems")
      .at(0)
      .at("new");
}

struct Case {
  const char* a;
  const char* b;
  bool right;
};

TEST(Comparison, WhatARetryClears) {
  for (const auto& [a, b, right] : std::vector<Case>{{"s !w", "s w", true},
                                                     {"s !m t", "s t", true},
                                                     {"s killed", "s w ?o", true},
                                                     {"attach11 !b", "attach12 b", true},
                                                     {"a !m c ?x", "a c ?x", true},
                                                     {"no-build ?x", "a b", true},
                                                     {"s !b", "?d", false},
                                                     {"s !b", "s killed", false},
                                                     {"a !m", "a c ?d", false},
                                                     {"!a", "", false},
                                                     {"a killed", "a ?d", false},
                                                     {"a error b", "a ?d b", false},
                                                     {"a !b c", "a other ?g", false},
                                                     {"a !b", "a b !c", false},
                                                     {"a b !c", "a", false},
                                                     {"a !b c", "a ?b c", false},
                                                     {"a !b ?c", "a ?c", false},
                                                     {"a !b", "a no-build", false},
                                                     {"a no-build ?x", "a ?x", false},
                                                     {"s d !k e", "s h ?n c", false},
                                                     {"a !b c d", "a", false}}) {
    EXPECT_EQ(retry_clears(attempt_of(a), attempt_of(b)), right) << a << " -> " << b;
  }
}

TEST(Comparison, WhatABaselineExcuses) {
  for (const auto& [a, b, right] : std::vector<Case>{{"!a", "!a", true},
                                                     {"a b killed", "a b killed", true},
                                                     {"a old", "a new", true},
                                                     {"a b c", "a c", true},
                                                     {"a b c ?d", "?d c b a", true},
                                                     {"!a", "!a !a", false},
                                                     {"a b killed", "a killed", false},
                                                     {"a b", "a ?p", false},
                                                     {"s c1 c2 !m", "s !m", false}}) {
    EXPECT_EQ(baseline_excuses(attempt_of(a), attempt_of(b)), right) << a << " -> " << b;
  }
}

TEST(Comparison, AnAttemptHasOneEnding) {
  using judge::Ending;
  EXPECT_EQ(judge::ending_of(attempt_of("a !b")), Ending::ran_out);
  EXPECT_EQ(judge::ending_of(attempt_of("no-build ?x a")), Ending::ran_out);
  EXPECT_EQ(judge::ending_of(attempt_of("a no-build ?x")), Ending::no_build);
  EXPECT_EQ(judge::ending_of(attempt_of("a killed")), Ending::died);
  EXPECT_EQ(judge::ending_of(support::attempt_of({"ERROR: tcl error sourcing a.exp.", "ERROR: no"})),
            Ending::tcl_error);
  EXPECT_EQ(judge::ending_of({}), Ending::cut_off);
}

std::string any_words(const Draw& draw) {
  const sys::Strings words = {"a",  "b",  "c",  "d",  "a",     "b",       "!a",
                              "!b", "!e", "?a", "?f", "error", "no-build"};
  std::string text;
  for (int i = draw.below(7); i > 0; --i) text += draw.one_of(words) + " ";
  return text;
}

// Often a small change of the first, since unrelated attempts nearly always differ.
std::pair<model::Attempt, model::Attempt> any_pair(const Draw& draw) {
  const std::string start = any_words(draw);
  const std::string end = draw.below(2) == 0 ? any_words(draw) : "";
  const auto one = [&] {
    const std::string middle = draw.below(3) == 0 ? "" : any_words(draw).substr(0, 2 * draw.below(3));
    const std::string whole = middle.substr(0, middle.rfind(' ') + 1);
    return attempt_of(start + whole + end + (draw.below(8) == 0 ? "killed" : ""));
  };
  std::pair pair(one(), model::Attempt());
  pair.second = draw.below(2) == 0 ? one() : attempt_of(sys::replace_all(start + end, "!", ""));
  return pair;
}

TEST(Comparison, RetryReproBaselineDiffAndThePagesAgreeOnAnyPair) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    auto [a, b] = any_pair(draw);
    if (draw.below(2) == 0) a.text_hash = b.text_hash = "same";
    const bool excused = baseline_excuses(a, b);
    if (excused != diff_passes(a, b)) return false;
    if (!b.failures.empty() && excused == page_says_new(a, b)) return false;
    if (a.failures.empty()) return true;
    const bool cleared = retry_clears(a, b);
    return cleared == repro_passes(a, b) && (!cleared || excused);
  }));
}

TEST(Comparison, CuttingARetryShortNeverMakesARunGreener) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const auto [a, b] = any_pair(draw);
    model::Attempt cut = b;
    const int kept = draw.below(static_cast<int>(b.checks.size()) + 1);
    cut.checks.resize(kept);
    std::erase_if(cut.failures, [&](const model::Failure& failure) { return failure.position >= kept; });
    cut.complete = false;
    if (draw.below(2) == 0)
      cut.failures.push_back({.kind = model::Kind::unfinished, .position = kept, .cause = "cut"});
    const bool with_baseline = draw.below(2) == 0;
    const model::Attempt baseline = attempt_of(any_words(draw));
    const auto is_green = [&, &first = a](const model::Attempt& retry) {
      model::Run run = run_of({first, retry});
      if (with_baseline) run.baseline = {baseline};
      run.policy.fail_on = model::FailOn::fresh;
      return judge::judge(run).verdict == Verdict::pass;
    };
    // A retry that finds a new failure beside an old one is no more than bad luck for the run.
    return !is_green(cut) || is_green(b) || is_green(a);
  }));
}

TEST(Comparison, AnAttemptLosesNothingAgainstItself) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const model::Attempt a = any_pair(draw).first;
    return judge::Comparison(a, a, judge::Text::same).lost().empty() && baseline_excuses(a, a);
  }));
}

}  // namespace
