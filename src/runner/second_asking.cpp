#include "runner/second_asking.h"

#include "judge/comparison.h"
#include "judge/skips.h"

namespace runner {
namespace {

constexpr int kMostAskings = 3;

// An attempt that fails is red whatever it skipped.
bool needs_second_asking(const RunContext& context, const model::Job& job, const model::Attempt& attempt) {
  if (!context.driver.probes() || attempt.standing != model::Standing::counts || !attempt.complete)
    return false;
  const auto entries = context.matcher.applying_to(job.key);
  const auto is_expected = [&](const model::Failure& one) {
    return context.matcher.covering(entries, one) != nullptr;
  };
  const std::string skips = judge::skips_of(attempt);
  return !skips.empty() && skips != job.known_skips && std::ranges::all_of(attempt.failures, is_expected);
}

// A failure must not be dropped with the process that had it, nor may a pass.
bool says_more(const model::Attempt& second, const model::Attempt& first) {
  const judge::Comparison comparison(first, second, judge::Text::same);
  return !std::ranges::all_of(second.failures, [&](const auto& failure) {
    return comparison.has_counterpart(failure);
  }) || tally(second.checks)[model::Outcome::pass] > tally(first.checks)[model::Outcome::pass];
}

void add_time(model::Attempt& kept, const model::Attempt& dropped) {
  kept.started = std::min(kept.started, dropped.started);
  kept.waited += dropped.seconds + dropped.waited;
  kept.cpu_seconds += dropped.cpu_seconds;
  kept.builds += dropped.builds;
  kept.builds_saved += dropped.builds_saved;
  kept.builds_compared += dropped.builds_compared;
}

void add_error(model::Attempt& attempt, std::string cause) {
  attempt.failures.push_back({.kind = model::Kind::error,
                              .position = static_cast<int>(attempt.checks.size()),
                              .cause = std::move(cause)});
}

}  // namespace

AttemptOutcome run_attempt(const RunContext& context, const Assignment& assignment,
                           const OnActivity& on_activity) {
  // A task refers to its assignment.
  Assignment confirming = assignment;
  confirming.confirms_skip = true;
  auto task = run_process(context, assignment, on_activity);
  for (int askings = 1; needs_second_asking(context, *assignment.job, task->attempt()); ++askings) {
    if (askings == kMostAskings) {
      add_error(task->attempt(), "the file skips something else each time that it runs");
      break;
    }
    auto again = run_process(context, confirming, on_activity);
    model::Attempt& first = task->attempt();
    model::Attempt& second = again->attempt();
    if (second.standing == model::Standing::counts &&
        std::ranges::includes(judge::skips_in(second), judge::skips_in(first))) {
      if (first.skip_place.empty())
        std::tie(first.skip_place, first.skip_cause) = std::tie(second.skip_place, second.skip_cause);
      if (says_more(second, first)) std::swap(task, again);
      add_time(task->attempt(), again->attempt());
      break;
    }
    add_time(second, first);
    second.notes.emplace_back("NOTE: the file skipped something that it did not skip when it was run again");
    if (second.failures.empty() && !judge::Comparison(first, second, judge::Text::same).lost().empty())
      add_error(second, "checks that passed were left out when the file was run again to confirm a skip");
    task = std::move(again);
  }
  return task->keep();
}

}  // namespace runner
