#include "judge/findings.h"

#include <set>

#include "judge/changes.h"
#include "judge/cut_off.h"
#include "judge/skips.h"
#include "judge/untidy_tests.h"
#include "model/symptom.h"

namespace judge {
namespace {

using model::JobResult;
using model::JobResults;
using model::Problem;
using model::Status;

std::vector<Problem> problems_in(const model::Judgement& judgement) {
  std::vector<Problem> problems;
  std::map<std::string, size_t> places;
  for (const JobResult* job : with_status(judgement, Status::failed)) {
    const std::string& signature = job->leading_failure()->signature;
    const auto [place, is_new] = places.emplace(signature, problems.size());
    if (is_new) problems.push_back({signature});
    problems[place->second].jobs.push_back(job);
  }
  const auto rank = [](const Problem& problem) {
    return std::pair(std::ranges::any_of(problem.jobs, [](auto* job) { return job->fails_run; }),
                     problem.jobs.size());
  };
  std::ranges::stable_sort(problems, [&](auto& a, auto& b) { return rank(a) > rank(b); });
  return problems;
}

std::map<std::string, sys::Strings> exclusive_failures(const model::Judgement& judgement) {
  std::map<std::pair<std::string, std::string>, JobResults> by_file;
  for (const auto& job : judgement.jobs) by_file[{job.key().file, job.key().board}].push_back(&job);
  std::map<std::string, sys::Strings> exclusive;
  for (const auto& [file, jobs] : by_file) {
    JobResults others = jobs;
    std::erase_if(others, [](auto* job) {
      return sys::has(std::array{Status::passed, Status::fixed, Status::flaky}, job->status);
    });
    if (jobs.size() < 2 || others.size() != 1 || others[0]->status != Status::failed) continue;
    auto& files = exclusive[others[0]->key().toolchain];
    if (files.empty() || files.back() != file.first) files.push_back(file.first);
  }
  return exclusive;
}

std::vector<model::ReasonGroup> by_reason(const model::Judgement& judgement, Status status) {
  std::map<std::string, JobResults> groups;
  for (const JobResult* job : with_status(judgement, status)) groups[job->reason].push_back(job);
  std::vector<model::ReasonGroup> sorted;
  for (auto& [reason, jobs] : groups) sorted.push_back({reason, std::move(jobs)});
  std::ranges::stable_sort(sorted, [](auto& a, auto& b) { return a.jobs.size() > b.jobs.size(); });
  return sorted;
}

// A sentence for each job that lacks checks which passed in the baseline.
void add_missing_passes(sys::Strings& texts, const model::Judgement& judgement, int JobResult::*number,
                        std::string_view fate) {
  constexpr size_t kMostJobs = 20;
  JobResults jobs;
  for (const auto& job : judgement.jobs) {
    if (job.*number > 0) jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater(), number);
  size_t others = 0;
  const auto say = [&](const std::string& where, size_t count) {
    texts.push_back(
        fmt::format("{}: {} that passed in the baseline {}.", where, sys::count_of(count, "check"), fate));
  };
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (i < kMostJobs) {
      say(label_of(jobs[i]->key()), jobs[i]->*number);
    } else {
      others += jobs[i]->*number;
    }
  }
  if (others > 0) say(sys::count_of(jobs.size() - kMostJobs, "other job"), others);
}

std::string builds_text(const model::Run& run) {
  size_t builds = 0;
  size_t saved = 0;
  size_t compared = 0;
  for (const auto& attempt : run.attempts) {
    builds += attempt.builds;
    saved += attempt.builds_saved;
    compared += attempt.builds_compared;
  }
  if (builds == 0) return {};
  return compared > 0 ? fmt::format("The build cache had {} of {}, which were built anyway and compared.",
                                    compared, sys::count_of(builds, "build"))
                      : fmt::format("The build cache saved {} of {}.", saved, sys::count_of(builds, "build"));
}

sys::Strings notices(const model::Run& run, const model::Judgement& judgement) {
  sys::Strings texts;
  if (run.shard) {
    texts.push_back(fmt::format("This is only {}. `dejaroc merge` gives the verdict of the whole run.",
                                label_of(*run.shard)));
  }
  std::map<std::string, JobResults> toolchains;
  for (const auto& job : judgement.jobs) toolchains[job.key().toolchain].push_back(&job);
  for (const auto& [name, jobs] : toolchains) {
    if (run.policy.declared_skips_pass && all_skipped_as_declared(jobs))
      texts.push_back(fmt::format("Nothing was tested under {}, but expectations declare every skip.", name));
  }
  for (const auto& broken : run.broken_tools) {
    texts.push_back(
        fmt::format("At the end of the run, a trivial program could not be built and debugged under {}: {}.",
                    broken.toolchain, broken.cause));
  }
  add_missing_passes(texts, judgement, &JobResult::lost_passes, "did not run");
  add_missing_passes(texts, judgement, &JobResult::removed_passes,
                     "went away, and an edit of the file may be why");
  for (const auto& gpu : run.sick_gpus) texts.push_back(sick_gpu_text(gpu));
  if (!run.sick_gpus.empty() && !run.probe_passed) {
    texts.emplace_back(
        "The probe never passed with this build, so the cause is unknown: it may be the build, and not the "
        "GPU.");
  }
  for (const auto& symptom : model::kSymptoms) {
    std::set<model::JobKey> jobs;
    for (const auto& attempt : run.attempts) {
      if (sys::has(attempt.symptoms, symptom.message)) jobs.insert(attempt.job);
    }
    const auto shows = [&](const model::SickGpu& gpu) { return sys::contains(gpu.cause, symptom.message); };
    if (jobs.empty() && std::ranges::none_of(run.sick_gpus, shows)) continue;
    const std::string who = jobs.empty()
                                ? "The probe says"
                                : fmt::format("The logs of {} say", sys::count_of(jobs.size(), "job"));
    texts.push_back(fmt::format("{} \"{}\". {} `dejaroc doctor` checks this machine.", who, symptom.message,
                                symptom.explanation));
  }
  for (const auto& use : judgement.expectations) {
    if (!use.days_left) continue;
    const auto& entry = *use.expectation;
    texts.push_back(fmt::format("The expectation for {} {} on {}{}.", entry.file,
                                *use.days_left < 0 ? "expired" : "expires", entry.expires,
                                entry.owner.empty() ? "" : fmt::format(" (owner: {})", entry.owner)));
  }
  if (!run.missing_files.empty()) texts.push_back(missing_files_text(run.missing_files, "The suite"));
  for (auto& text : notes_on_hung_retries(judgement)) texts.push_back(std::move(text));
  for (auto& text : notes_on_untidy_tests(judgement)) texts.push_back(std::move(text));
  texts.insert(texts.end(), run.remarks.begin(), run.remarks.end());
  return texts;
}

}  // namespace

bool explains_better(const model::JudgedFailure& one, const model::JudgedFailure& other) {
  const auto rank = [](const model::JudgedFailure& judged) {
    return std::pair(urgency_of(judged), judged.failure->kind != model::Kind::crash);
  };
  return rank(one) < rank(other);
}

JobResults with_status(const model::Judgement& judgement, Status status) {
  JobResults jobs;
  for (const auto& job : judgement.jobs) {
    if (job.status == status) jobs.push_back(&job);
  }
  return jobs;
}

std::string missing_files_text(const sys::Strings& files, std::string_view suite) {
  constexpr ptrdiff_t kMostFiles = 20;
  const auto last = files.begin() + std::min(std::ssize(files), kMostFiles);
  return fmt::format("{} has no file for the expectations of {}{}. `dejaroc xfail remove` drops an entry.",
                     suite, sys::join({files.begin(), last}, ", "),
                     last == files.end() ? "" : fmt::format(" and {} more", files.end() - last));
}

std::string sick_gpu_text(const model::SickGpu& gpu) {
  std::string text =
      fmt::format("GPU {} on {} is sick and was taken out of use: {}.", gpu.device, gpu.host, gpu.cause);
  if (gpu.last_job) text += fmt::format(" The job on it just before was {}", label_of(*gpu.last_job));
  if (gpu.previous_job) text += fmt::format(", and before that {}", label_of(*gpu.previous_job));
  return gpu.last_job ? text + "." : text;
}

model::Findings findings_of(const model::Run& run, const model::Judgement& judgement) {
  return {.changes = changes_since_green(run, judgement),
          .against_baseline = against_baseline(run, judgement),
          .cut_off = cut_off_jobs(judgement),
          .problems = problems_in(judgement),
          .skipped = by_reason(judgement, Status::skipped),
          .not_run = by_reason(judgement, Status::not_run),
          .exclusive_failures = exclusive_failures(judgement),
          .builds = builds_text(run),
          .notices = notices(run, judgement)};
}

}  // namespace judge
