#include "pages/run_view.h"

#include <set>
#include <span>

#include "judge/comparison.h"
#include "model/subject.h"
#include "pages/shown_problems.h"
#include "report/json_values.h"
#include "report/wording.h"
#include "sys/clock.h"
#include "trends/timeline.h"

namespace pages {
namespace {

using codec::Json;
using model::JobResult;
using model::Status;

constexpr size_t kExcerptLines = 6;
constexpr size_t kBriefLines = 3;

bool is_new(const JobResult& job, const EarlierAttempts& earlier) {
  const auto found = earlier.find(job.key());
  if (found == earlier.end()) return is_beyond_baseline(job);
  const model::Attempt& before = found->second;
  const judge::Comparison comparison(before, *job.deciding,
                                     text_of(before, *job.deciding, judge::Text::edited));
  return !comparison.lost().empty() || std::ranges::any_of(job.failures, [&](const auto& one) {
    return one.unexpected() && !comparison.is_known(*one.failure);
  });
}

std::string excerpt_of(const model::Failure& failure) {
  const std::string text = report::exchange_text(failure);
  const auto lines = sys::lines(text);
  sys::Strings kept(lines.begin(),
                    lines.begin() + static_cast<ptrdiff_t>(std::min(lines.size(), kExcerptLines)));
  if (lines.size() > kept.size()) kept.emplace_back("…");
  return sys::shorten(sys::join(kept, "\n"), kLongestText);
}

// A problem with those of its jobs that were judged.
struct ShownProblem : model::Problem {
  size_t all_jobs = 0;
};

std::vector<ShownProblem> judged_problems(const ProblemRows& all, const model::Judgement& judgement) {
  std::vector<ShownProblem> problems;
  for (const auto& rows : all) {
    model::JobResults jobs;
    for (const JobRow* row : rows) {
      const JobResult* job = find_job(judgement, row->key);
      if (job != nullptr && job->status == Status::failed) jobs.push_back(job);
    }
    if (!jobs.empty()) problems.push_back({{rows[0]->signature, std::move(jobs)}, rows.size()});
  }
  return problems;
}

// With nothing to compare the run with, no job is new or old.
void add_problems(Json& view, const ProblemRows& all, const model::JudgedRun& judged,
                  const EarlierAttempts& earlier, bool comparable) {
  std::vector<ShownProblem> problems = judged_problems(all, judged.judgement);
  std::map<const JobResult*, std::optional<bool>> novelty;
  for (const JobResult* job : judge::with_status(judged.judgement, Status::failed))
    novelty[job] = comparable ? std::optional(is_new(*job, earlier)) : std::nullopt;
  const auto rank = [&](const JobResult* job) { return novelty[job].value_or(false) ? 0 : 1; };
  for (auto& problem : problems)
    std::ranges::stable_sort(problem.jobs, [&](auto* a, auto* b) { return rank(a) < rank(b); });
  std::ranges::stable_sort(problems, [&](auto& a, auto& b) { return rank(a.jobs[0]) < rank(b.jobs[0]); });

  Json list = Json::array();
  for (size_t i = 0; i < std::min(problems.size(), kMostProblems); ++i) {
    const model::JobResults& jobs = problems[i].jobs;
    Json shown = Json::array();
    for (size_t j = 0; j < std::min(jobs.size(), kJobsPerProblem); ++j) {
      shown.push_back(job_line(*jobs[j]));
      // It would only repeat the signature.
      if (shown.back()["headline"] == problems[i].signature) shown.back()["headline"] = nullptr;
      shown.back()["new"] = report::or_null(novelty[jobs[j]]);
    }
    list.push_back({{"signature", problems[i].signature},
                    {"blame", blame_for(judged.run, problems[i].signature)},
                    {"new", report::or_null(novelty[jobs[0]])},
                    {"excerpt", excerpt_of(*jobs[0]->leading_failure()->failure)},
                    {"explanation", explanation_json(*jobs[0], jobs[0]->leading_failure(), kBriefLines)},
                    {"more_jobs", problems[i].all_jobs - shown.size()},
                    {"jobs", std::move(shown)}});
  }
  view["more_problems"] = all.size() - list.size();
  view["problems"] = std::move(list);
}

void add_files(Json& view, const std::vector<JobRow>& jobs, Files files, Slice slice) {
  struct Row {
    Status status;
    std::span<const JobRow> jobs;
  };
  std::set<std::pair<std::string_view, std::string_view>> columns;
  std::vector<Row> rows;
  size_t planned = 0;
  for (auto first = jobs.begin(); first != jobs.end(); ++planned) {
    const std::span<const JobRow> own(
        first, std::find_if(first, jobs.end(), [&](auto& job) { return job.key.file != first->key.file; }));
    first += std::ssize(own);
    for (const JobRow& job : own) columns.emplace(job.key.toolchain, job.key.board);
    const auto count = [&](Status status) { return std::ranges::count(own, status, &JobRow::status); };
    const bool plain = count(Status::passed) == std::ssize(own) || count(Status::skipped) == std::ssize(own);
    if (plain && files == Files::notable) continue;
    rows.push_back({count(Status::failed) > 0 ? Status::failed
                                              : std::ranges::min_element(own, {}, &JobRow::status)->status,
                    own});
  }
  std::ranges::stable_sort(
      rows, {}, [](const Row& row) { return std::pair(row.status != Status::failed, row.status); });

  Json table = {{"all", files == Files::all},
                {"planned", planned},
                {"total", rows.size()},
                {"columns", Json::array()},
                {"rows", Json::array()}};
  for (const auto& [toolchain, board] : columns)
    table["columns"].push_back({{"toolchain", toolchain}, {"board", board}});
  for (size_t i = slice.begin(rows.size()); i < slice.end(rows.size()); ++i) {
    const std::string& file = rows[i].jobs[0].key.file;
    Json cells = Json::array();
    for (const auto& [toolchain, board] : columns) {
      const model::JobKey key{file, std::string(toolchain), std::string(board)};
      const auto job = std::ranges::find(rows[i].jobs, key, &JobRow::key);
      const bool is_planned = job != rows[i].jobs.end();
      cells.push_back({{"toolchain", toolchain},
                       {"board", board},
                       {"status", is_planned ? Json(job->status) : Json()},
                       {"seconds", is_planned && job->seconds >= 0 ? Json(job->seconds) : Json()},
                       {"reused", is_planned && job->reused}});
    }
    table["rows"].push_back({{"file", file}, {"cells", std::move(cells)}});
  }
  view["files"] = std::move(table);
}

}  // namespace

const JobResult* find_job(const model::Judgement& judgement, const model::JobKey& key) {
  const auto found = std::partition_point(judgement.jobs.begin(), judgement.jobs.end(),
                                          [&](const JobResult& job) { return job.key() < key; });
  return found != judgement.jobs.end() && found->key() == key ? &*found : nullptr;
}

Json explanation_json(const JobResult& job, const model::JudgedFailure* failure, size_t most_lines) {
  sys::Strings blocks = {failure == nullptr ? "" : report::explanation(*failure->failure, most_lines),
                         report::job_explanation(job, most_lines)};
  std::erase(blocks, "");
  return report::or_null(sys::join(blocks, "\n"));
}

Json changes_json(const model::Run& before, const model::Run& after, const std::string& toolchain) {
  const model::Subject earlier = subject_of(before);
  Json changes = Json::array();
  for (const auto& found :
       differences(toolchain.empty() ? earlier : under_toolchain(earlier, toolchain), subject_of(after)))
    changes.push_back({{"what", label_of(found)}, {"before", found.before}, {"after", found.after}});
  return changes;
}

Json run_view(RunSummary summary, const model::JudgedRun& failed, const std::optional<PreviousRun>& previous,
              const EarlierAttempts& earlier, Files files, Slice slice) {
  Json view = std::move(summary.view);
  view["previous"] = nullptr;
  if (previous) {
    view["previous"] = {{"run", previous->setup.id},
                        {"started", sys::utc_text(previous->setup.started)},
                        {"verdict", previous->verdict},
                        {"changes", changes_json(previous->setup, failed.run)}};
  }
  add_problems(view, problems_among(summary.jobs), failed, earlier,
               previous || !failed.run.baseline_id.empty());
  add_files(view, summary.jobs, files, slice);
  return view;
}

}  // namespace pages
