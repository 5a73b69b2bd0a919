#include "pages/run_view.h"

#include <set>

#include "judge/comparison.h"
#include "model/subject.h"
#include "report/json_values.h"
#include "report/wording.h"
#include "sys/clock.h"
#include "trends/timeline.h"

namespace pages {
namespace {

using codec::Json;
using model::JobResult;
using model::Status;

constexpr size_t kMostProblems = 100;
constexpr size_t kJobsPerProblem = 12;
constexpr size_t kMostListed = 50;
constexpr size_t kExcerptLines = 6;
constexpr size_t kLongestText = 600;

bool is_new(const JobResult& job, const EarlierAttempts& earlier) {
  const auto has_news = [&](auto is_known) {
    return std::ranges::any_of(job.failures,
                               [&](const auto& one) { return one.unexpected() && !is_known(one); });
  };
  const auto found = earlier.find(job.key());
  if (found == earlier.end())
    return job.lost_passes > 0 || has_news([](const auto& one) { return one.in_baseline; });
  const model::Attempt& before = found->second;
  const judge::Comparison comparison(before, *job.deciding,
                                     text_of(before, *job.deciding, judge::Text::edited));
  return !comparison.lost().empty() ||
         has_news([&](const auto& one) { return comparison.is_known(*one.failure); });
}

Json job_line(const JobResult& job) {
  Json json = job.key();
  json["headline"] = sys::shorten(report::headline(*job.leading_failure()->failure), kLongestText);
  json["finding"] = report::or_null(job.finding);
  return json;
}

std::string excerpt_of(const model::Failure& failure) {
  const std::string text = report::explanation(failure);
  const auto lines = sys::lines(text);
  sys::Strings kept(lines.begin(),
                    lines.begin() + static_cast<ptrdiff_t>(std::min(lines.size(), kExcerptLines)));
  if (lines.size() > kept.size()) kept.emplace_back("…");
  return sys::shorten(sys::join(kept, "\n"), kLongestText);
}

// With nothing to compare the run with, no job is new or old.
void add_problems(Json& view, const model::JudgedRun& judged, const EarlierAttempts& earlier,
                  bool comparable) {
  std::vector<model::Problem> problems = judged.findings.problems;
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
                    {"new", report::or_null(novelty[jobs[0]])},
                    {"excerpt", excerpt_of(*jobs[0]->leading_failure()->failure)},
                    {"more_jobs", jobs.size() - shown.size()},
                    {"jobs", std::move(shown)}});
  }
  view["more_problems"] = problems.size() - list.size();
  view["problems"] = std::move(list);
}

void add_lists(Json& view, const model::JudgedRun& judged) {
  const model::JobResults flaky = judge::with_status(judged.judgement, Status::flaky);
  view["flaky"] = Json::array();
  for (size_t i = 0; i < std::min(flaky.size(), kMostListed); ++i)
    view["flaky"].push_back(job_line(*flaky[i]));
  view["more_flaky"] = flaky.size() - view["flaky"].size();
  view["untested"] = Json::array();
  for (const Status status : {Status::not_run, Status::skipped}) {
    const auto& reasons = judged.findings.by_reason(status);
    for (size_t i = 0; i < std::min(reasons.size(), kMostListed); ++i) {
      view["untested"].push_back({{"status", status},
                                  {"reason", sys::shorten(reasons[i].reason, kLongestText)},
                                  {"jobs", reasons[i].jobs.size()}});
    }
  }
}

void add_files(Json& view, const model::Judgement& judgement, Files files, Slice slice) {
  std::set<std::pair<std::string, std::string>> columns;
  std::map<std::string_view, std::set<Status>> statuses;
  for (const auto& job : judgement.jobs) {
    columns.emplace(job.key().toolchain, job.key().board);
    statuses[job.key().file].insert(job.status);
  }
  std::vector<std::pair<Status, std::string_view>> rows;
  for (const auto& [file, seen] : statuses) {
    const bool plain = seen == std::set{Status::passed} || seen == std::set{Status::skipped};
    if (files == Files::all || !plain)
      rows.emplace_back(seen.contains(Status::failed) ? Status::failed : *seen.begin(), file);
  }
  std::ranges::stable_sort(rows, [](auto& a, auto& b) {
    return std::pair(a.first != Status::failed, a.first) < std::pair(b.first != Status::failed, b.first);
  });

  Json table = {{"all", files == Files::all},
                {"planned", statuses.size()},
                {"total", rows.size()},
                {"columns", Json::array()},
                {"rows", Json::array()}};
  for (const auto& [toolchain, board] : columns)
    table["columns"].push_back({{"toolchain", toolchain}, {"board", board}});
  for (size_t i = slice.begin(rows.size()); i < slice.end(rows.size()); ++i) {
    Json cells = Json::array();
    for (const auto& [toolchain, board] : columns) {
      const JobResult* job = find_job(judgement, {std::string(rows[i].second), toolchain, board});
      const bool ran = job != nullptr && job->deciding != nullptr;
      cells.push_back({{"toolchain", toolchain},
                       {"board", board},
                       {"status", job == nullptr ? Json() : Json(job->status)},
                       {"seconds", ran ? Json(job->deciding->seconds) : Json()},
                       {"reused", ran && job->reused()}});
    }
    table["rows"].push_back({{"file", rows[i].second}, {"cells", std::move(cells)}});
  }
  view["files"] = std::move(table);
}

Json facts_json(const model::Run& run) {
  Json rows = Json::array();
  for (const auto& fact : subject_of(run).facts) {
    if (!fact.value.empty()) rows.push_back({{"what", label_of(fact)}, {"value", fact.value}});
  }
  return rows;
}

}  // namespace

const JobResult* find_job(const model::Judgement& judgement, const model::JobKey& key) {
  const auto found = std::partition_point(judgement.jobs.begin(), judgement.jobs.end(),
                                          [&](const JobResult& job) { return job.key() < key; });
  return found != judgement.jobs.end() && found->key() == key ? &*found : nullptr;
}

Json changes_json(const model::Run& before, const model::Run& after, const std::string& toolchain) {
  const model::Subject earlier = subject_of(before);
  Json changes = Json::array();
  for (const auto& found :
       differences(toolchain.empty() ? earlier : under_toolchain(earlier, toolchain), subject_of(after)))
    changes.push_back({{"what", label_of(found)}, {"before", found.before}, {"after", found.after}});
  return changes;
}

Json run_view(const model::JudgedRun& judged, const model::JudgedRun* previous,
              const EarlierAttempts& earlier, Files files, Slice slice) {
  Json view = report::run_json(judged);
  view["origin"] = judged.run.origin;
  const std::string verdict = report::verdict_line(judged.judgement);
  view["summary"] = verdict.substr(verdict.find(": ") + 2);
  view["previous"] = nullptr;
  if (previous != nullptr) {
    view["previous"] = {{"run", previous->run.id},
                        {"started", sys::utc_text(previous->run.started)},
                        {"verdict", previous->judgement.verdict},
                        {"changes", changes_json(previous->run, judged.run)}};
  }
  add_problems(view, judged, earlier, previous != nullptr || !judged.run.baseline_id.empty());
  add_lists(view, judged);
  add_files(view, judged.judgement, files, slice);
  view["timeline"] = timeline_json(judged);
  view["setup"] = facts_json(judged.run);
  return view;
}

}  // namespace pages
