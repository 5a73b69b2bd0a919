#include "report/findings.h"

#include <set>

#include "model/symptom.h"

namespace report {

using model::JobResult;
using model::JudgedFailure;
using model::Kind;
using model::Status;

Jobs with_status(const model::Judgement& judgement, Status status) {
  Jobs jobs;
  for (const auto& job : judgement.jobs) {
    if (job.status == status) jobs.push_back(&job);
  }
  return jobs;
}

const JudgedFailure* leading_failure(const JobResult& job) {
  const auto& failures = job.status == Status::flaky ? job.cleared_failures : job.failures;
  const auto rank = [](const JudgedFailure& one) {
    return std::tuple(!one.unexpected(), one.in_baseline, one.follows, one.failure->kind != Kind::crash);
  };
  const auto best =
      std::min_element(failures.begin(), failures.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
  return best == failures.end() ? nullptr : &*best;
}

std::vector<Problem> problems_in(const model::Judgement& judgement) {
  std::vector<Problem> problems;
  std::map<std::string, size_t> places;
  for (const JobResult* job : with_status(judgement, Status::failed)) {
    const std::string& signature = leading_failure(*job)->signature;
    const auto [place, is_new] = places.emplace(signature, problems.size());
    if (is_new) problems.push_back({signature});
    problems[place->second].jobs.push_back(job);
  }
  const auto rank = [](const Problem& problem) {
    return std::pair(
        std::any_of(problem.jobs.begin(), problem.jobs.end(), [](auto* job) { return job->fails_run; }),
        problem.jobs.size());
  };
  std::stable_sort(problems.begin(), problems.end(), [&](auto& a, auto& b) { return rank(a) > rank(b); });
  return problems;
}

std::string headline(const model::Failure& failure) {
  const std::string subject = !failure.check           ? failure.cause
                              : failure.check->empty() ? "(a check with no name)"
                                                       : *failure.check;
  return fmt::format("{}: {}", name_of(failure.kind), subject);
}

std::string explanation(const model::Failure& failure) {
  sys::Strings parts;
  if (!failure.command.empty()) parts.push_back("(gdb) " + failure.command);
  // In a long text, the telling line may lie past what a report shows.
  const size_t at = failure.detail.find(failure.cause);
  const bool buried =
      at == std::string::npos
          ? failure.check.has_value()
          : std::count(failure.detail.begin(), failure.detail.begin() + static_cast<ptrdiff_t>(at), '\n') > 3;
  if (buried && !failure.cause.empty() && failure.kind != Kind::sanitizer) parts.push_back(failure.cause);
  if (!failure.detail.empty()) parts.push_back(failure.detail);
  return sys::join(parts, "\n");
}

std::string path_of(const model::JudgedRun& judged, const model::Attempt& attempt, std::string_view name) {
  return judged.directory / directory_of(attempt) / name;
}

std::string log_position(const model::JudgedRun& judged, const model::Attempt& attempt,
                         const model::Failure& failure) {
  const std::string path = path_of(judged, attempt, "gdb.log");
  return failure.log_line > 0 ? fmt::format("{}:{}", path, failure.log_line) : path;
}

std::string repro_command(const model::JudgedRun& judged, const model::JobKey& job) {
  // A .sum that was only read has an id that no database knows.
  const std::string sum = judged.run.origin == model::Origin::import ? label_of(judged.run, "sum") : "";
  const std::string run = !judged.directory.empty() ? judged.directory.native()
                          : sum.empty()             ? judged.run.id
                                                    : sum;
  sys::Strings words = {"dejaroc", "repro", run, job.file, "--toolchain", job.toolchain};
  if (job.board != "unix") words.insert(words.end(), {"--board", job.board});
  return sys::shell_line(words);
}

std::map<std::string, sys::Strings> exclusive_failures(const model::Judgement& judgement) {
  std::map<std::pair<std::string, std::string>, Jobs> by_file;
  for (const auto& job : judgement.jobs) by_file[{job.key().file, job.key().board}].push_back(&job);
  std::map<std::string, sys::Strings> exclusive;
  for (const auto& [file, jobs] : by_file) {
    Jobs others = jobs;
    std::erase_if(others, [](auto* job) {
      return sys::has(std::array{Status::passed, Status::fixed, Status::flaky}, job->status);
    });
    if (jobs.size() < 2 || others.size() != 1 || others[0]->status != Status::failed) continue;
    auto& files = exclusive[others[0]->key().toolchain];
    if (!sys::has(files, file.first)) files.push_back(file.first);
  }
  return exclusive;
}

std::vector<std::pair<std::string, Jobs>> by_reason(const model::Judgement& judgement, Status status) {
  std::map<std::string, Jobs> groups;
  for (const JobResult* job : with_status(judgement, status)) groups[job->reason].push_back(job);
  std::vector<std::pair<std::string, Jobs>> sorted(groups.begin(), groups.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](auto& a, auto& b) { return a.second.size() > b.second.size(); });
  return sorted;
}

std::string sick_gpu_text(const model::SickGpu& gpu) {
  std::string text =
      fmt::format("GPU {} on {} is sick and was taken out of use: {}.", gpu.device, gpu.host, gpu.cause);
  if (gpu.last_job) text += fmt::format(" The job on it just before was {}", label_of(*gpu.last_job));
  if (gpu.previous_job) text += fmt::format(", and before that {}", label_of(*gpu.previous_job));
  return gpu.last_job ? text + "." : text;
}

sys::Strings notices(const model::JudgedRun& judged) {
  const model::Run& run = judged.run;
  sys::Strings texts;
  if (run.shard) {
    texts.push_back(fmt::format("This is only {}. `dejaroc merge` gives the verdict of the whole run.",
                                label_of(*run.shard)));
  }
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
    if (jobs.empty()) continue;
    texts.push_back(fmt::format("The logs of {} say \"{}\". {} `dejaroc doctor` checks this machine.",
                                sys::count_of(jobs.size(), "job"), symptom.message, symptom.explanation));
  }
  for (const auto& use : judged.judgement.expectations) {
    if (!use.days_left) continue;
    const auto& entry = *use.expectation;
    texts.push_back(fmt::format("The expectation for {} {} on {}{}.", entry.file,
                                *use.days_left < 0 ? "expired" : "expires", entry.expires,
                                entry.owner.empty() ? "" : fmt::format(" (owner: {})", entry.owner)));
  }
  texts.insert(texts.end(), run.remarks.begin(), run.remarks.end());
  return texts;
}

std::string verdict_line(const model::Judgement& judgement) {
  const std::string verdict = sys::upper(name_of(judgement.verdict)) +
                              (judgement.only.empty() ? "" : fmt::format(" ({} only)", judgement.only));
  if (!judgement.reasons.empty()) return fmt::format("{}: {}", verdict, sys::join(judgement.reasons, "; "));
  model::Tally<model::Outcome> checks;
  for (const auto& toolchain : judgement.toolchains) checks += toolchain.checks;
  const size_t old = with_status(judgement, Status::failed).size();
  return fmt::format("{}: {} passed, and {}", verdict, sys::count_of(checks[model::Outcome::pass], "check"),
                     old == 0 ? "no job failed"
                              : fmt::format("{} failed only as in the baseline", sys::count_of(old, "job")));
}

}  // namespace report
