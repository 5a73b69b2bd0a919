#include "judge/job_judge.h"

#include "judge/findings.h"
#include "judge/retry.h"
#include "judge/signature.h"

namespace judge {
namespace {

using model::Attempt;
using model::Expect;
using model::JobResult;
using model::JudgedFailure;
using model::Kind;
using model::Outcome;
using model::Status;

struct Judged {
  const Attempt* attempt = nullptr;
  std::vector<JudgedFailure> failures;
  // Those of the failures that a retry would have to clear.
  std::vector<const model::Failure*> to_clear;
};

bool clears(const Judged& retry, const Judged& earlier) {
  const Attempt& attempt = *retry.attempt;
  return tested_something(attempt) &&
         tally(attempt.checks)[Outcome::pass] >= tally(earlier.attempt->checks)[Outcome::pass] &&
         std::ranges::all_of(earlier.to_clear, [&](const auto* failure) {
           return got_past(attempt, *earlier.attempt, *failure);
         });
}

// A retry that gets past the first failures, and passes as many checks, has got past the rest.
void choose_failures_to_clear(std::vector<Judged>& attempts, bool expected_too) {
  constexpr size_t kEnough = 50;
  for (auto& judged : attempts) {
    for (const auto& failure : judged.failures) {
      if ((failure.unexpected() || (expected_too && !failure.tolerated)) &&
          judged.to_clear.size() < kEnough) {
        judged.to_clear.push_back(failure.failure);
      }
    }
  }
}

bool has_failure(const Attempt& attempt, const model::Failure& failure) {
  return std::ranges::any_of(attempt.failures,
                             [&](const auto& other) { return same_failure(other, failure); });
}

// An error or a death has no name to go by, and one that comes sooner loses checks that the baseline passed.
bool is_in_baseline(const Attempt& before, const Attempt& now, const model::Failure& failure) {
  return has_failure(before, failure) &&
         (failure.check || tally(now.checks)[Outcome::pass] >= tally(before.checks)[Outcome::pass]);
}

// The last attempt with a failure that the baseline lacks, and that no later attempt got past.
const Judged* last_with_news(const std::vector<Judged>& all, const Attempt& before) {
  for (auto judged = all.rbegin(); judged != all.rend(); ++judged) {
    const Attempt& attempt = *judged->attempt;
    for (const auto& candidate : judged->failures) {
      const model::Failure& failure = *candidate.failure;
      if (!candidate.unexpected() || is_in_baseline(before, attempt, failure)) continue;
      const Judged only{&attempt, {}, {&failure}};
      if (std::none_of(all.rbegin(), judged, [&](const Judged& later) {
            return (!has_failure(*later.attempt, failure) ||
                    is_in_baseline(before, *later.attempt, failure)) &&
                   clears(later, only);
          })) {
        return &*judged;
      }
    }
  }
  return nullptr;
}

std::string skip_reason(const Attempt& attempt) {
  if (!attempt.missing_compiler.empty()) return fmt::format("{} is not installed", attempt.missing_compiler);
  for (const auto& check : attempt.checks) {
    if (is_skip(check.outcome) && !check.name.empty()) return check.name;
  }
  return attempt.notes.empty() ? "the file reported no result" : attempt.notes[0];
}

const model::Expectation* find_entry(const Matcher::Entries& entries, Expect expect) {
  const auto found =
      std::ranges::find_if(entries, [&](const auto* entry) { return entry->expect == expect; });
  return found == entries.end() ? nullptr : *found;
}

}  // namespace

std::vector<const Attempt*> counting(const std::vector<const Attempt*>& attempts) {
  std::vector<const Attempt*> counted;
  std::ranges::copy_if(attempts, std::back_inserter(counted),
                       [](const Attempt* attempt) { return attempt->standing == model::Standing::counts; });
  return counted;
}

JobJudge::JobJudge(const model::Run& run) : run_(run), matcher_(run) {
  for (const auto& attempt : run.baseline) baseline_[attempt.job] = &attempt;
}

JobResult JobJudge::judge(const model::Job& job, const std::vector<const Attempt*>& attempts) const {
  JobResult result{.job = &job, .attempts = attempts};
  const Entries entries = matcher_.applying_to(job.key);
  const auto counted = counting(attempts);
  const auto* skip = find_entry(entries, Expect::skip);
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
  result.may_skip = find_entry(entries, Expect::unsupported) != nullptr;
  if (!decide_by_failures(result, entries)) {
    const Attempt& attempt = *result.deciding;
    if (!attempt.complete && (attempt.failures.empty() || attempt.failures.back().kind != Kind::unfinished)) {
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
  compare_with_baseline(result, entries);
  result.fails_run = fails_run(result);
  const auto& shown = result.shown_failures();
  result.lead = std::ranges::min_element(shown, explains_better) - shown.begin();
  return result;
}

std::vector<JudgedFailure> JobJudge::failures_of(const Attempt& attempt, const Entries& entries) const {
  std::vector<JudgedFailure> judged;
  const model::Failure* root = nullptr;
  for (const auto& failure : attempt.failures) {
    JudgedFailure next{.failure = &failure,
                       .signature = signature_of(failure),
                       .expectation = matcher_.covering(entries, failure),
                       .tolerated = !failure.check && sys::has(run_.policy.tolerated, failure.kind)};
    const bool stands_alone =
        failure.kind == Kind::sanitizer || failure.kind == Kind::build ||
        (failure.kind == Kind::crash && root != nullptr && failure.cause != root->cause);
    next.follows = root != nullptr && !stands_alone;
    if (!next.follows && next.unexpected() &&
        (failure.kind == Kind::crash || failure.kind == Kind::timeout)) {
      root = &failure;
    }
    judged.push_back(std::move(next));
  }
  return judged;
}

// Chooses the deciding attempt. True if that also settled the status.
bool JobJudge::decide_by_failures(JobResult& result, const Entries& entries) const {
  std::vector<Judged> all;
  for (const Attempt* attempt : counting(result.attempts))
    all.push_back({attempt, failures_of(*attempt, entries)});
  const auto is_failing = [](const Judged& judged) { return !judged.to_clear.empty(); };
  choose_failures_to_clear(all, false);
  const bool unexpected = std::ranges::any_of(all, is_failing);
  if (!unexpected && run_.policy.retry_expected) choose_failures_to_clear(all, true);

  std::vector<const Judged*> failed;
  const Judged* clearing = nullptr;
  for (const auto& judged : all) {
    if (is_failing(judged)) {
      failed.push_back(&judged);
    } else if (clearing == nullptr && !failed.empty() &&
               std::ranges::all_of(failed, [&](auto* earlier) { return clears(judged, *earlier); })) {
      clearing = &judged;
    }
  }
  const Judged* deciding = clearing != nullptr ? clearing : &all.back();
  if (clearing == nullptr && !failed.empty()) {
    // An attempt that reached its end says more than one that died.
    const auto whole =
        std::find_if(failed.rbegin(), failed.rend(), [](auto* one) { return one->attempt->complete; });
    deciding = whole == failed.rend() ? failed.back() : *whole;
    if (const auto before = baseline_.find(result.key()); before != baseline_.end()) {
      if (const Judged* news = last_with_news(all, *before->second)) deciding = news;
    }
  }
  result.deciding = deciding->attempt;
  result.failures = deciding->failures;
  if (clearing == nullptr && !unexpected) return false;

  result.status = clearing != nullptr ? Status::flaky : Status::failed;
  if (clearing != nullptr) {
    result.cleared = failed[0]->attempt;
    result.cleared_failures = failed[0]->failures;
  }
  std::vector<const Attempt*> failed_attempts;
  failed_attempts.reserve(failed.size());
  for (const Judged* judged : failed) failed_attempts.push_back(judged->attempt);
  result.finding = gpu_finding(failed_attempts, clearing != nullptr ? clearing->attempt : nullptr);
  if (clearing == nullptr && !is_failing(all.back())) {
    result.finding = "a retry failed nothing, but skipped or left out what had failed";
  }
  return true;
}

bool JobJudge::is_fixed(const Attempt& attempt, const Entries& entries) const {
  return std::ranges::any_of(entries, [&](const model::Expectation* entry) {
    if (entry->expect != Expect::fail) return false;
    if (!is_glob(entry->file)) return true;
    // An entry for some checks of many files says nothing about a file that lacks them.
    return std::ranges::any_of(attempt.checks, [&](const model::Check& check) {
      return matcher_.names(*entry, model::bare_name(check.name));
    });
  });
}

void JobJudge::compare_with_baseline(JobResult& result, const Entries& entries) const {
  const auto found = baseline_.find(result.key());
  if (found == baseline_.end()) return;
  const Attempt& before = *found->second;
  for (auto& judged : result.failures)
    judged.in_baseline = is_in_baseline(before, *result.deciding, *judged.failure);
  if (!result.deciding->complete) return;
  for (const auto& lost : newly_skipped(before, *result.deciding)) {
    const bool allowed = std::ranges::any_of(entries, [&](const model::Expectation* entry) {
      return entry->expect == Expect::unsupported && matcher_.names(*entry, lost.name);
    });
    if (!allowed) ++result.newly_skipped;
  }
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
  const bool spoiled =
      !result.attempts.empty() && result.attempts.back()->standing == model::Standing::spoiled;
  if (!run_.stopped.empty() && !spoiled) return run_.stopped;
  if (result.job->gpu != model::GpuNeed::none && !run_.sick_gpus.empty()) {
    const bool any_left = run_.sick_gpus.size() < run_.environment.gpus.size();
    if (!any_left) return "no healthy GPU";
    if (spoiled) return "GPUs fell sick under it";
    if (result.job->gpu == model::GpuNeed::all) return "too few healthy GPUs";
  }
  return "the run ended before it";
}

bool JobJudge::is_worth_retrying(const JobResult& result) const {
  const bool ignored =
      result.status == Status::expected && run_.policy.retry_expected &&
      std::ranges::any_of(result.failures, [](const JudgedFailure& failure) { return !failure.tolerated; });
  if (result.status != Status::failed && !ignored) return false;
  const auto counted = counting(result.attempts);
  if (result.job->gpu != model::GpuNeed::none || counted.size() < 2 || run_.policy.retry_identical)
    return true;
  const Attempt& last = *counted.back();
  const bool timed_out =
      std::ranges::any_of(last.failures, [](const auto& failure) { return failure.kind == Kind::timeout; });
  return timed_out || last.failures.empty() || !same_failures(last, *counted[counted.size() - 2]);
}

}  // namespace judge
