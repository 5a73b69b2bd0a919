#include "repro/reproduction.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "judge/comparison.h"
#include "judge/findings.h"
#include "judge/job_judge.h"
#include "model/file_names.h"

namespace repro {
namespace {

using model::JobResult;
using model::JudgedFailure;
using model::Status;

constexpr double kMissed = 0.01;

int urgency_of(const JobResult& job) {
  if (job.status == Status::failed) return job.fails_run ? 4 : 3;
  return job.status == Status::flaky ? 2 : job.status == Status::expected ? 1 : 0;
}

bool has_check(const JobResult& job, const std::string& check) {
  return std::ranges::any_of(job.attempts, [&](const model::Attempt* attempt) {
    return attempt->standing == model::Standing::counts &&
           std::ranges::any_of(attempt->failures, [&](const model::Failure& failure) {
             return failure.check == model::bare_name(check);
           });
  });
}

// A short name that fits several files stands for the one of them that failed.
void keep_one_file(const std::string& typed, std::vector<const JobResult*>& jobs) {
  std::set<std::string> all;
  std::set<std::string> failing;
  for (const JobResult* job : jobs) {
    all.insert(job->key().file);
    if (urgency_of(*job) >= 2) failing.insert(job->key().file);
  }
  const auto& meant = failing.empty() ? all : failing;
  model::refuse_ambiguous(typed, {meant.begin(), meant.end()});
  std::erase_if(jobs, [&](const JobResult* job) { return !meant.contains(job->key().file); });
}

}  // namespace

std::vector<const JobResult*> fitting_jobs(const model::JudgedRun& judged, const JobChoice& choice) {
  std::vector<const JobResult*> jobs;
  for (const auto& job : judged.judgement.jobs) jobs.push_back(&job);
  const auto keep = [&](const std::string& wanted, std::string_view what, auto fits) {
    if (wanted.empty()) return;
    std::erase_if(jobs, [&](const JobResult* job) { return !fits(*job); });
    if (jobs.empty()) sys::fail("run {} has no such job: none {} {}", judged.run.id, what, wanted);
  };
  std::set<std::string> known;
  for (const JobResult* job : jobs) known.insert(job->key().file);
  const sys::Strings named = model::files_named(choice.file, {known.begin(), known.end()});
  keep(choice.file, "is of the file",
       [&](auto& job) { return std::ranges::binary_search(named, job.key().file); });
  keep(choice.toolchain, "has the toolchain",
       [&](auto& job) { return job.key().toolchain == choice.toolchain; });
  keep(choice.board, "has the board", [&](auto& job) { return job.key().board == choice.board; });
  keep(choice.check, "failed the check", [&](auto& job) { return has_check(job, choice.check); });
  if (!choice.file.empty()) keep_one_file(choice.file, jobs);
  // A report names the board only if it is not the default one.
  std::ranges::stable_sort(jobs, [](auto* a, auto* b) {
    return std::pair(urgency_of(*a), a->key().board == "unix") >
           std::pair(urgency_of(*b), b->key().board == "unix");
  });
  return jobs;
}

Target choose_target(const model::JudgedRun& judged, const JobChoice& choice) {
  const auto jobs = fitting_jobs(judged, choice);
  if (jobs.empty() || (choice.file.empty() && choice.check.empty() && urgency_of(*jobs[0]) < 2))
    sys::fail("no job failed or flaked in run {}; name a file to run it again all the same", judged.run.id);
  Target target{.job = jobs[0]};
  std::copy_if(jobs.begin() + 1, jobs.end(), std::back_inserter(target.others),
               [](const JobResult* job) { return urgency_of(*job) >= 2; });

  const judge::JobJudge job_judge(judged.run);
  const auto attempts = judge::counting(target.job->attempts);
  std::vector<std::pair<const model::Attempt*, JudgedFailure>> all;
  for (const auto* attempt : attempts) {
    for (auto& one : job_judge.judge(*target.job->job, {attempt}).failures) {
      if (choice.check.empty() || one.failure->check == model::bare_name(choice.check))
        all.emplace_back(attempt, std::move(one));
    }
  }
  std::ranges::stable_sort(all, [](auto& a, auto& b) { return judge::explains_better(a.second, b.second); });
  std::set<const model::Attempt*> failing;
  for (const auto& [attempt, one] : all) {
    if (judge::urgency_of(one) != judge::urgency_of(all[0].second)) break;
    target.failures.push_back({attempt, one.failure});
    failing.insert(attempt);
  }
  target.attempts = {static_cast<int>(failing.size()), static_cast<int>(attempts.size())};
  return target;
}

RerunResult compare_rerun(const Target& target, const JobResult& rerun) {
  if (rerun.deciding == nullptr) return {.reason = rerun.reason};
  const model::Attempt& attempt = *rerun.deciding;
  for (const auto& recorded : target.failures) {
    for (const auto& failure : attempt.failures) {
      if (judge::same_failure(*recorded.failure, failure)) return {RerunOutcome::reproduced, &failure};
    }
  }
  RerunResult rerun_result;
  const JudgedFailure* other = nullptr;
  for (const auto& one : rerun.failures) {
    if (one.unexpected() && (other == nullptr || judge::explains_better(one, *other))) other = &one;
  }
  std::set<const model::Attempt*> earlier;
  for (const auto& recorded : target.failures) earlier.insert(recorded.attempt);
  if (earlier.empty() && target.job->deciding != nullptr) earlier.insert(target.job->deciding);
  const auto is_reached = [&](const model::Attempt* before) {
    return judge::Comparison(*before, attempt, judge::text_of(*before, attempt, judge::Text::same)).reaches();
  };
  // Beside another failure, only the check's own pass shows that the recorded one is gone.
  const auto ids = identify(attempt.checks);
  std::set<model::CheckId> passed;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (attempt.checks[i].outcome == model::Outcome::pass) passed.insert(ids[i]);
  }
  const auto has_passed = [&](const RecordedFailure& recorded) {
    return recorded.failure->check && passed.contains({*recorded.failure->check, recorded.failure->ordinal});
  };
  rerun_result.got_past = tested_something(attempt) && std::ranges::all_of(earlier, is_reached) &&
                          (other == nullptr || std::ranges::all_of(target.failures, has_passed));
  if (other != nullptr) {
    // With no failure on record, any failure is what the user is after.
    rerun_result.outcome = target.failures.empty() ? RerunOutcome::reproduced : RerunOutcome::different;
    rerun_result.failure = other->failure;
  } else if (rerun_result.got_past) {
    rerun_result.outcome = RerunOutcome::passed;
  } else {
    rerun_result.reason =
        rerun.reason.empty() ? "what ran or failed there is skipped or left out here" : rerun.reason;
  }
  return rerun_result;
}

model::ExpectationList entries_for_rerun(const model::Run& run, const model::JobKey& job) {
  model::ExpectationList list{.name = "run " + run.id};
  const judge::Matcher matcher(run);
  for (const auto* group : matcher.applying_to(job)) {
    for (const auto* entry : group->entries) {
      if (entry->expect == model::Expect::skip) continue;
      list.entries.push_back(*entry);
      list.entries.back().when = {};
    }
  }
  return list;
}

double chance_of_failure(const trends::Rate& attempts, const trends::Rate& history) {
  const bool always = attempts.failures == attempts.tries;
  if (history.failures == 0) return always || attempts.failures == 0 ? 1 : attempts.value();
  // A flake that rare would hardly have lasted through all those retries.
  if (always && std::pow(history.value(), attempts.tries - 1) < kMissed) return 1;
  return always || attempts.failures == 0 || history.failures < history.tries ? history.value()
                                                                              : attempts.value();
}

int tries_needed(double chance) {
  if (chance >= 1) return 1;
  return static_cast<int>(std::min<double>(kMostTries, std::ceil(std::log(kMissed) / std::log1p(-chance))));
}

}  // namespace repro
