#include "judge/job_judge.h"

#include <map>
#include <set>

#include "judge/comparison.h"
#include "judge/cut_off.h"
#include "judge/findings.h"
#include "judge/racy.h"
#include "judge/reconcile.h"
#include "judge/signature.h"
#include "judge/skips.h"

namespace judge {
namespace {

using model::Attempt;
using model::Expect;
using model::JobResult;
using model::JudgedFailure;
using model::Kind;
using model::Outcome;
using model::Status;

std::string devices_text(const std::set<std::string>& devices) {
  return fmt::format("GPU{} {}", devices.size() == 1 ? "" : "s", fmt::join(devices, " and "));
}

std::string skip_reason(const Attempt& attempt) {
  if (!attempt.missing_compiler.empty()) return fmt::format("{} is not installed", attempt.missing_compiler);
  for (const auto& check : attempt.checks) {
    if (is_skip(check.outcome) && !check.name.empty()) return check.name;
  }
  return attempt.notes.empty() ? "the file reported no result" : attempt.notes[0];
}

}  // namespace

std::vector<const Attempt*> counting(const std::vector<const Attempt*>& attempts) {
  std::vector<const Attempt*> counted;
  std::ranges::copy_if(attempts, std::back_inserter(counted),
                       [](const Attempt* attempt) { return attempt->standing == model::Standing::counts; });
  return counted;
}

struct JobJudge::JudgedAttempt {
  const Attempt* attempt = nullptr;
  std::vector<JudgedFailure> failures;
  int lost_passes = 0;
  int removed_passes = 0;
};

// The attempts that have a failure of some sort, and the later one that clears the last of them. A failure is
// cleared only on its own kind of GPU.
class JobJudge::Retries {
 public:
  template <typename Counts>
  Retries(const std::vector<JudgedAttempt>& all, Counts counts) {
    for (const JudgedAttempt& next : all) {
      if (std::ranges::any_of(next.failures, counts)) {
        failed.push_back(&next);
        uncleared_.push_back(&next);
        clearing = nullptr;
      } else if (!uncleared_.empty()) {
        try_to_clear(next);
      }
    }
  }

  // Null if none failed. An attempt that reached its end says more than one that died.
  const JudgedAttempt* deciding() const {
    if (uncleared_.empty()) return clearing;
    const auto whole = std::find_if(uncleared_.rbegin(), uncleared_.rend(),
                                    [](auto* one) { return one->attempt->complete; });
    return whole == uncleared_.rend() ? uncleared_.back() : *whole;
  }

  // "fails on gfx1100, passes on gfx90a"; empty unless that is so.
  std::string kind_finding() const {
    std::set<std::string> failing;
    for (const auto* one : uncleared_) failing.insert(one->attempt->gpu_kind);
    sys::Strings passing;
    std::ranges::set_difference(passing_kinds_, failing, std::back_inserter(passing));
    if (failing.empty() || passing.empty()) return {};
    const auto named = [](const auto& kinds) {
      sys::Strings names;
      for (const auto& kind : kinds) names.push_back(kind.empty() ? "an unknown kind of GPU" : kind);
      return sys::join(names, " and ");
    };
    return fmt::format("fails on {}, passes on {}", named(failing), named(passing));
  }

  // What moving a GPU job between devices showed; empty if nothing.
  std::string gpu_finding() const {
    std::set<std::string> failed_on;
    for (const auto* one : failed) failed_on.insert(one->attempt->gpus.begin(), one->attempt->gpus.end());
    if (failed_on.empty() || (clearing == nullptr && failed.size() < 2)) return {};
    if (clearing == nullptr) {
      return fmt::format("fails every time on {}{}", devices_text(failed_on),
                         failed.back()->attempt->alone ? ", also when alone" : "");
    }
    const Attempt& passed = *clearing->attempt;
    if (passed.alone) return "passes when alone";
    if (passed.gpus.empty() || failed_on.contains(passed.gpus[0]))
      return "passes when run again on the same GPU";
    return fmt::format("fails only on {}", devices_text(failed_on));
  }

  std::vector<const JudgedAttempt*> failed;
  const JudgedAttempt* clearing = nullptr;

 private:
  void try_to_clear(const JudgedAttempt& next) {
    const auto is_alike = [&](const JudgedAttempt* one) {
      return one->attempt->gpu_kind == next.attempt->gpu_kind;
    };
    const bool any_alike = std::ranges::any_of(failed, is_alike);
    const auto is_reached = [&](const JudgedAttempt* one) {
      return (any_alike && !is_alike(one)) || Comparison(*one->attempt, *next.attempt, Text::same).reaches();
    };
    if (!std::ranges::all_of(failed, is_reached)) return;
    passing_kinds_.insert(next.attempt->gpu_kind);
    std::erase_if(uncleared_, is_alike);
    if (uncleared_.empty()) clearing = &next;
  }

  std::vector<const JudgedAttempt*> uncleared_;
  std::set<std::string> passing_kinds_;
};

JobJudge::JobJudge(const model::Run& run) : run_(run), matcher_(run) {
  for (const auto& attempt : run.baseline) baseline_[attempt.job] = &attempt;
}

JobResult JobJudge::judge(const model::Job& job, const std::vector<const Attempt*>& attempts) const {
  JobResult result{.job = &job, .attempts = attempts};
  const Entries entries = matcher_.applying_to(job.key);
  const auto counted = counting(attempts);
  const auto skipping = std::ranges::find_if(entries, [](auto* group) { return group->skip != nullptr; });
  const auto* skip = skipping == entries.end() ? nullptr : (*skipping)->skip;
  if (skip != nullptr || !job.left_out.empty()) {
    result.status = Status::skipped;
    result.reason = skip == nullptr ? job.left_out : "kept out by an expectation";
    if (skip != nullptr && !skip->reason.empty()) result.reason += ": " + skip->reason;
    result.may_skip = true;
    return result;
  }
  if (counted.empty()) {
    result.reason = why_not_run(result);
    return result;
  }
  decide(result, entries);
  result.may_skip = std::ranges::any_of(entries, &Matcher::Group::all_may_skip) ||
                    (result.status == Status::skipped && !result.deciding->checks.empty() &&
                     has_only_declared_skips(*result.deciding, matcher_, entries));
  result.fails_run = fails_run(result);
  const auto& shown = result.shown_failures();
  result.lead = std::ranges::min_element(shown, explains_better) - shown.begin();
  return result;
}

JobJudge::JudgedAttempt JobJudge::judge_attempt(const Attempt& attempt, const Entries& entries) const {
  JudgedAttempt judged{&attempt};
  const model::Failure* root = nullptr;
  bool cause_is_unexpected = false;
  for (const auto& failure : attempt.failures) {
    JudgedFailure& next = judged.failures.emplace_back(
        JudgedFailure{&failure, signature_of(failure), matcher_.covering(entries, failure)});
    const bool stands_alone =
        failure.kind == Kind::sanitizer || failure.kind == Kind::build ||
        (failure.kind == Kind::crash && root != nullptr && failure.cause != root->cause);
    next.follows = (root != nullptr && !stands_alone) || (failure.is_effect && cause_is_unexpected);
    if (!failure.is_effect) cause_is_unexpected = next.unexpected();
    if (!next.follows && next.unexpected() && (failure.kind == Kind::crash || failure.kind == Kind::timeout))
      root = &failure;
  }

  const auto found = baseline_.find(attempt.job);
  if (found == baseline_.end()) return judged;
  const Reconciled pair(*found->second, attempt);
  const Attempt& before = pair.earlier();
  const Comparison comparison(before, pair.later(), text_of(before, attempt, Text::edited));
  const auto readings = pair.later_failures();
  for (size_t i = 0; i < readings.size(); ++i)
    judged.failures[i].in_baseline =
        readings[i] != nullptr ? comparison.is_known(*readings[i]) : comparison.lost().empty();
  for (const size_t place : comparison.lost())
    judged.lost_passes += matcher_.allows_skip(entries, model::bare_name(before.checks[place].name)) ? 0 : 1;
  judged.removed_passes = static_cast<int>(comparison.removed());
  return judged;
}

void JobJudge::decide(JobResult& result, const Entries& entries) const {
  std::vector<JudgedAttempt> all;
  for (const Attempt* attempt : counting(result.attempts)) all.push_back(judge_attempt(*attempt, entries));

  Retries retries(all, [](const JudgedFailure& one) { return one.unexpected(); });
  const bool unexpected = !retries.failed.empty();
  if (!unexpected && run_.policy.retry_expected) retries = Retries(all, [](const auto&) { return true; });
  const JudgedAttempt* deciding = retries.failed.empty() ? &all.back() : retries.deciding();
  if (unexpected && retries.clearing == nullptr && baseline_.contains(result.key())) {
    // A new failure beside an old one must be cleared like any other.
    const Retries news(all, [](const JudgedFailure& one) { return one.unexpected() && !one.in_baseline; });
    if (!news.failed.empty()) deciding = news.deciding();
  }
  std::vector<AttemptFailures> compared;
  compared.reserve(all.size());
  for (const JudgedAttempt& one : all) compared.push_back({one.attempt, &one.failures});
  result.racy = racy_checks(compared);
  result.deciding = deciding->attempt;
  result.failures = deciding->failures;
  result.lost_passes = deciding->lost_passes;
  result.removed_passes = deciding->removed_passes;

  if (retries.clearing != nullptr) {
    result.status = Status::flaky;
    result.cleared = retries.failed[0]->attempt;
    result.cleared_failures = retries.failed[0]->failures;
    result.finding = retries.gpu_finding();
  } else if (!unexpected) {
    decide_without_failure(result, entries);
  } else {
    result.status = Status::failed;
    result.finding = retries.gpu_finding();
    if (std::string kinds = retries.kind_finding(); !kinds.empty()) {
      result.finding = std::move(kinds);
    } else if (retries.failed.back() != &all.back()) {
      result.finding = "a retry failed nothing, but skipped or left out what had run or failed before";
    } else if (fails_steadily(result) && result.job->has_flaked.has_value() &&
               std::ssize(all) <= run_.settings.retries) {
      result.finding =
          "not retried further, since it failed twice in the same way and has no history of flaking";
    }
  }
}

void JobJudge::decide_without_failure(JobResult& result, const Entries& entries) const {
  const Attempt& attempt = *result.deciding;
  if (ending_of(attempt) == Ending::cut_off) {
    result.reason = "its results are cut off";
  } else if (!result.failures.empty()) {
    result.status = Status::expected;
  } else if (!tested_something(attempt)) {
    result.status = Status::skipped;
    result.reason = skip_reason(attempt);
  } else {
    result.status = is_fixed(attempt, entries) ? Status::fixed : Status::passed;
  }
}

// What one of the entries says will fail has run and passed.
bool JobJudge::is_fixed(const Attempt& attempt, const Entries& entries) const {
  if (entries.empty()) return false;
  if (std::ranges::any_of(entries, &Matcher::Group::all_fails) && tally(attempt.checks)[Outcome::pass] > 0 &&
      !is_skip(attempt.checks.back().outcome))
    return true;
  std::map<const model::Expectation*, bool> all_passed;
  std::set<std::string> seen;
  for (const auto& check : attempt.checks) {
    for (const auto* entry : matcher_.naming(entries, model::bare_name(check.name))) {
      if (entry->expect != Expect::fail) continue;
      all_passed.try_emplace(entry, true).first->second &= check.outcome == Outcome::pass;
      for (const auto& name : spellings_of(check.name)) seen.insert(check_key(name));
    }
  }
  const auto was_seen = [&](const std::string& name) { return seen.contains(check_key(name)); };
  return std::ranges::any_of(all_passed, [&](const auto& one) {
    // An entry for many files lists checks that this one need not have.
    return one.second && (is_glob(one.first->file) || std::ranges::all_of(one.first->checks, was_seen));
  });
}

bool JobJudge::fails_run(const JobResult& result) const {
  const bool only_new = run_.policy.fail_on == model::FailOn::fresh;
  if (result.status == Status::failed &&
      std::ranges::any_of(result.failures, [&](const JudgedFailure& failure) {
        return failure.unexpected() && !(only_new && failure.in_baseline);
      })) {
    return true;
  }
  if (!run_.policy.strict) return false;
  const auto checks = tally(result.deciding->checks);
  return result.status == Status::flaky || result.status == Status::fixed || checks[Outcome::xpass] > 0 ||
         checks[Outcome::kpass] > 0;
}

std::string JobJudge::why_not_run(const JobResult& result) const {
  if (!result.job->why_unrun.empty()) return result.job->why_unrun;
  if (!result.attempts.empty()) {
    const std::pair last(result.key(), result.attempts.back()->number);
    for (const auto& broken : run_.broken_tools) {
      if (sys::has(broken.spoiled, last))
        return fmt::format(
            "what it skipped cannot be believed, since the tools of {} did not work at the end",
            broken.toolchain);
    }
  }
  const bool spoiled =
      !result.attempts.empty() && result.attempts.back()->standing == model::Standing::spoiled;
  if (!result.attempts.empty() && was_cut_off(*result.attempts.back()))
    return fmt::format("{}{}", run_.stopped.empty() ? "stopped" : run_.stopped,
                       words_on_cut(*result.attempts.back()));
  if (!run_.stopped.empty() && !spoiled) return run_.stopped;
  if (result.job->gpu != model::GpuNeed::none && !run_.sick_gpus.empty()) {
    const bool any_left = run_.sick_gpus.size() < run_.environment.gpus.size();
    if (!any_left) return "no healthy GPU";
    if (spoiled) return "GPUs fell sick under it";
    if (result.job->gpu == model::GpuNeed::all) return "too few healthy GPUs";
  }
  return "the run ended before it";
}

// Timeouts, GPUs and known flakes can repeat by chance.
bool JobJudge::fails_steadily(const JobResult& result) const {
  const auto counted = counting(result.attempts);
  if (result.job->gpu != model::GpuNeed::none || result.job->has_flaked == true ||
      run_.policy.retry_identical || counted.size() < 2)
    return false;
  const Attempt& last = *counted.back();
  return !last.failures.empty() && same_failures(last, *counted[counted.size() - 2]) &&
         std::ranges::none_of(last.failures, [](const auto& one) { return one.kind == Kind::timeout; });
}

bool JobJudge::is_worth_retrying(const JobResult& result) const {
  // The wrong entry is gone by now, so a retry would only hide that there was one.
  if (std::ranges::any_of(result.failures, [](const auto& one) {
        return one.failure->cause.starts_with(model::kCacheDiffers);
      }))
    return false;
  const bool ignored = result.status == Status::expected && run_.policy.retry_expected;
  return (result.status == Status::failed || ignored) && !fails_steadily(result);
}

}  // namespace judge
