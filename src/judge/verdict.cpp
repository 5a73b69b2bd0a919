#include "judge/verdict.h"

#include <cmath>
#include <set>

#include "judge/comparison.h"
#include "judge/findings.h"
#include "judge/gpu_gate.h"
#include "judge/job_judge.h"
#include "judge/near_misses.h"
#include "judge/skips.h"
#include "sys/clock.h"

namespace judge {
namespace {

using model::JobResult;
using model::Status;
using model::Verdict;
using Results = std::vector<const JobResult*>;

constexpr int kWarningDays = 14;

enum class Scope { whole_run, shard };

template <typename Predicate>
size_t count(const Results& jobs, Predicate predicate) {
  return std::ranges::count_if(jobs, [&](const JobResult* job) { return predicate(*job); });
}

bool tested(const JobResult& job) { return job.deciding != nullptr && tested_something(*job.deciding); }

std::vector<model::ExpectationUse> uses_of(const model::Run& run, const Matcher& matcher,
                                           const std::vector<JobResult>& jobs) {
  std::map<const model::Expectation*, int> matches;
  std::map<const Matcher::Group*, int> skipped_jobs;
  for (const auto& job : jobs) {
    std::set<const model::Expectation*> matched;
    for (const auto& failure : job.failures) matched.insert(failure.expectation);
    for (const auto* entry : matched) ++matches[entry];
    for (const auto* group : matcher.applying_to(job.key()))
      skipped_jobs[group] += job.status == Status::skipped ? 1 : 0;
  }
  for (const auto& [group, skipped] : skipped_jobs) {
    for (const auto* entry : group->entries) {
      const bool about_skips =
          entry->expect == model::Expect::skip || entry->expect == model::Expect::unsupported;
      matches[entry] += about_skips ? skipped : 0;
    }
  }
  std::vector<model::ExpectationUse> uses;
  for (const auto& list : run.expectations) {
    for (const auto& entry : list.entries) {
      if (matches.contains(&entry)) uses.push_back({&entry, matches[&entry], days_left(entry, run.started)});
    }
  }
  return uses;
}

sys::Strings reasons_to_fail(const Results& jobs, const model::Policy& policy) {
  sys::Strings reasons;
  const size_t failed = count(jobs, [](auto& job) { return job.fails_run && job.status == Status::failed; });
  const size_t strict = count(jobs, [](auto& job) { return job.fails_run; }) - failed;
  if (failed > 0) {
    reasons.push_back(
        fmt::format("{} failed{}", sys::count_of(failed, "job"),
                    policy.fail_on == model::FailOn::fresh ? " in a way that the baseline did not" : ""));
  }
  if (strict > 0) {
    reasons.push_back(fmt::format("--strict: {} flaky, fixed, XPASS or KPASS", sys::count_of(strict, "job")));
  }
  return reasons;
}

sys::Strings gaps_in(const Results& jobs, const model::Policy& policy, Scope scope) {
  sys::Strings reasons;
  std::map<std::string, size_t> not_run;
  size_t lost = 0;
  for (const JobResult* job : jobs) {
    if (job->status == Status::not_run) ++not_run[job->reason];
    lost += job->lost_passes;
  }
  for (const auto& [why, number] : not_run)
    reasons.push_back(fmt::format("{} not run: {}", sys::count_of(number, "job"), why));
  if (lost > 0)
    reasons.push_back(
        fmt::format("{} that passed in the baseline did not run", sys::count_of(lost, "check")));
  if (scope == Scope::shard) return reasons;
  std::map<std::string, Results> toolchains;
  for (const JobResult* job : jobs) toolchains[job->key().toolchain].push_back(job);
  const auto is_idle = [&](const Results& some) {
    return count(some, tested) == 0 && !(policy.declared_skips_pass && all_skipped_as_declared(some));
  };
  if (is_idle(jobs)) {
    reasons.emplace_back("nothing was tested");
    return reasons;
  }
  for (const auto& [name, its_jobs] : toolchains) {
    if (is_idle(its_jobs)) reasons.push_back(fmt::format("nothing was tested under {}", name));
  }
  return reasons;
}

Verdict verdict_of(const sys::Strings& failures, const sys::Strings& gaps) {
  if (!failures.empty()) return Verdict::fail;
  return gaps.empty() ? Verdict::pass : Verdict::incomplete;
}

model::ToolchainResult judge_toolchain(const std::string& name, Results jobs, const model::Policy& policy,
                                       Scope scope, bool run_has_gap) {
  std::erase_if(jobs, [&](const JobResult* job) { return job->key().toolchain != name; });
  model::ToolchainResult result{.name = name};
  for (const JobResult* job : jobs) {
    ++result.jobs[job->status];
    if (job->deciding != nullptr) result.checks += tally(job->deciding->checks);
  }
  result.verdict = verdict_of(reasons_to_fail(jobs, policy), gaps_in(jobs, policy, scope));
  if (result.verdict == Verdict::pass && run_has_gap) result.verdict = Verdict::incomplete;
  return result;
}

}  // namespace

std::optional<int> days_left(const model::Expectation& entry, double now) {
  const auto last_day = sys::parse_date(entry.expires);
  if (!last_day) return std::nullopt;
  const auto days = static_cast<int>(*last_day / sys::kDay - std::floor(now / sys::kDay));
  return days <= kWarningDays ? std::optional(days) : std::nullopt;
}

model::Judgement judge(const model::Run& run) {
  const Scope scope = run.shard ? Scope::shard : Scope::whole_run;
  const JobJudge job_judge(run);
  std::map<model::JobKey, std::vector<const model::Attempt*>> attempts;
  for (const auto& attempt : run.attempts) attempts[attempt.job].push_back(&attempt);

  model::Judgement judgement;
  sys::Strings toolchains;
  for (const auto& toolchain : run.settings.toolchains) toolchains.push_back(toolchain.name);
  for (const auto& job : run.plan) {
    judgement.jobs.push_back(job_judge.judge(job, attempts[job.key]));
    if (!sys::has(toolchains, job.key.toolchain)) toolchains.push_back(job.key.toolchain);
  }
  std::ranges::sort(judgement.jobs, [](auto& a, auto& b) { return a.key() < b.key(); });
  judgement.expectations = uses_of(run, job_judge.matcher(), judgement.jobs);

  Results jobs;
  for (const auto& job : judgement.jobs) jobs.push_back(&job);
  sys::Strings failures = reasons_to_fail(jobs, run.policy);
  const size_t expired = std::ranges::count_if(judgement.expectations,
                                               [](const auto& use) { return use.days_left.value_or(0) < 0; });
  if (run.policy.strict && expired > 0) {
    failures.push_back(fmt::format("--strict: {} expired", sys::count_of(expired, "expectation")));
  }
  sys::Strings gaps = gaps_in(jobs, run.policy, scope);
  const auto shortfall = run.policy.gpu_required && scope == Scope::whole_run
                             ? gpu_shortfall(jobs, job_judge.matcher())
                             : std::nullopt;
  if (shortfall) gaps.push_back(*shortfall);
  gaps.insert(gaps.end(), run.gaps.begin(), run.gaps.end());
  const bool unchecked = run.tool_check_due && gaps.empty() && count(jobs, took_a_tools_word) > 0;
  if (unchecked && failures.empty())
    gaps.emplace_back("the run ended before it checked that its tools still work; --resume does that");
  if (run.shard) judgement.only = label_of(*run.shard);

  judgement.verdict = verdict_of(failures, gaps);
  judgement.reasons = failures;
  judgement.reasons.insert(judgement.reasons.end(), gaps.begin(), gaps.end());
  for (const auto& name : toolchains) {
    judgement.toolchains.push_back(
        judge_toolchain(name, jobs, run.policy, scope, shortfall || unchecked || !run.gaps.empty()));
  }
  return judgement;
}

model::JudgedRun judged(model::Run run, fs::path directory) {
  model::JudgedRun result;
  result.run = std::move(run);
  for (auto& attempt : result.run.attempts) renew_identities(attempt);
  for (auto& attempt : result.run.baseline) renew_identities(attempt);
  result.judgement = judge(result.run);
  note_near_misses(result.run, result.judgement);
  result.findings = findings_of(result.run, result.judgement);
  result.directory = std::move(directory);
  return result;
}

}  // namespace judge
