#include "pages/shown_problems.h"

#include <algorithm>

namespace pages {
namespace {

constexpr size_t kMostJudged = 250;

bool may_be_new(const JobRow& job, const std::vector<JobRow>& earlier) {
  const auto before = std::partition_point(earlier.begin(), earlier.end(),
                                           [&](const JobRow& other) { return other.key < job.key; });
  return job.beyond_baseline &&
         (before == earlier.end() || before->key != job.key || before->fingerprint != job.fingerprint);
}

void keep_those_shown(ProblemRows& problems, const std::vector<JobRow>& earlier) {
  const auto is_news = [&](const JobRow* job) { return may_be_new(*job, earlier); };
  for (auto& jobs : problems) std::stable_partition(jobs.begin(), jobs.end(), is_news);
  std::stable_partition(problems.begin(), problems.end(), [&](const auto& jobs) { return is_news(jobs[0]); });
  problems.resize(std::min(problems.size(), kMostProblems));
  size_t room = kMostJudged;
  ProblemRows kept(problems.size());
  for (size_t round = 0; round < kJobsPerProblem; ++round) {
    for (size_t place = 0; place < problems.size() && room > 0; ++place) {
      if (round >= problems[place].size()) continue;
      kept[place].push_back(problems[place][round]);
      --room;
    }
  }
  problems = std::move(kept);
}

}  // namespace

bool is_beyond_baseline(const model::JobResult& job) {
  return job.lost_passes > 0 || std::ranges::any_of(job.failures, [](const auto& one) {
           return one.unexpected() && !one.in_baseline;
         });
}

ProblemRows problems_among(const std::vector<JobRow>& jobs) {
  ProblemRows problems;
  for (const JobRow& job : jobs) {
    if (job.status != model::Status::failed) continue;
    problems.resize(std::max<size_t>(problems.size(), job.problem + 1));
    problems[job.problem].push_back(&job);
  }
  return problems;
}

std::set<std::string> files_to_judge(const std::vector<JobRow>& jobs,
                                     const std::function<std::vector<JobRow>()>& earlier) {
  ProblemRows problems = problems_among(jobs);
  if (static_cast<size_t>(std::ranges::count(jobs, model::Status::failed, &JobRow::status)) > kMostJudged)
    keep_those_shown(problems, earlier());
  std::set<std::string> files;
  for (const auto& problem : problems) {
    for (const JobRow* job : problem) files.insert(job->key.file);
  }
  return files;
}

}  // namespace pages
