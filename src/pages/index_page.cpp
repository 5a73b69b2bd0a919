#include "pages/index_page.h"

#include <set>
#include <utility>

#include "pages/html.h"
#include "pages/job_view.h"
#include "report/wording.h"
#include "sys/files.h"
#include "sys/hash.h"

namespace pages {
namespace {

constexpr size_t kMostJobs = 200;
constexpr size_t kMostJobBytes = 2 * sys::kMegabyte;
constexpr size_t kMostFiles = 300;
constexpr size_t kFoldedLines = 40;
constexpr size_t kEvidenceBytes = 20'000;

std::string anchor_of(const model::JobKey& job) { return "job-" + sys::hash(label_of(job)).substr(0, 12); }

// One job of each problem first, so that no problem crowds out the others.
model::JobResults by_interest(const model::JudgedRun& judged) {
  model::JobResults jobs = judged.findings.cut_off;
  model::JobResults repeats;
  for (const auto& problem : judged.findings.problems) {
    jobs.push_back(problem.jobs[0]);
    repeats.insert(repeats.end(), problem.jobs.begin() + 1, problem.jobs.end());
  }
  for (const model::JobResults& more : {judge::with_status(judged.judgement, model::Status::flaky), repeats,
                                        judge::with_status(judged.judgement, model::Status::expected)})
    jobs.insert(jobs.end(), more.begin(), more.end());
  for (const model::JobResult* job : judge::with_status(judged.judgement, model::Status::skipped)) {
    if (job->deciding != nullptr && !job->deciding->skip_cause.empty()) jobs.push_back(job);
  }
  // A job whose retry was cut off has come twice.
  std::set<const model::JobResult*> seen;
  std::erase_if(jobs, [&](const model::JobResult* job) { return !seen.insert(job).second; });
  jobs.resize(std::min(jobs.size(), kMostJobs));
  return jobs;
}

}  // namespace

std::string index_page(const model::JudgedRun& judged,
                       const std::function<std::string(const std::string&)>& read_log,
                       const GoodSource& find_good) {
  const JobViewOptions options{
      .run_name = judged.directory.empty() ? judged.run.id : judged.directory.native(),
      .entry_maker = std::make_shared<judge::EntryMaker>(judged.run),
      .read_log = read_log,
      .find_good = find_good,
      .folded_lines = kFoldedLines,
      .evidence_bytes = kEvidenceBytes};
  model::JobResults jobs = by_interest(judged);
  const Site site{.job_url = [&](const std::string& /*run*/, const model::JobKey& job) {
    return sys::has(jobs, find_job(judged.judgement, job)) ? "#" + anchor_of(job) : "";
  }};
  std::string parts;
  for (size_t next = 0; next < jobs.size();) {
    codec::Json view = job_view(judged, *jobs[next], options);
    view["anchor"] = anchor_of(jobs[next]->key());
    parts += html_part("job", view, site);
    if (++next < jobs.size() && parts.size() > kMostJobBytes) {
      // Once more, with no links to those that did not fit.
      jobs.resize(std::exchange(next, 0));
      parts.clear();
    }
  }
  parts.insert(0, html_part("run",
                            run_view(summary_of(judged), judged, std::nullopt, {}, Files::notable,
                                     {.limit = kMostFiles}),
                            site));
  return html_page(fmt::format("{}: run {}", name_of(judged.judgement.verdict), judged.run.id), "", parts,
                   site)
      .html;
}

}  // namespace pages
