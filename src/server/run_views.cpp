#include "codec/run_document.h"

#include <set>
#include "judge/verdict.h"
#include "pages/job_view.h"
#include "pages/shown_problems.h"
#include "report/diff_report.h"
#include "report/json_values.h"
#include "report/wording.h"
#include "server/views.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "store/summaries.h"
#include "store/transcripts.h"

namespace server {
namespace {

constexpr size_t kMostGaps = 100;

// Kept since the run was stored, unless it is small or another build stored it.
std::string summary_text(const Database& database, const std::string& id) {
  store::KeptSummary kept = store::find_summary(database, id);
  if (!kept.text.empty()) return std::move(kept.text);
  const model::JudgedRun judged = judged_run(database, id);
  std::string text = encode(pages::summary_of(judged));
  if (pages::is_large(judged.run)) store::offer_summary(database, kept.sequence, text);
  return text;
}

model::JudgedRun judged_part(const Database& database, const std::string& id,
                             const std::set<std::string>& files,
                             store::Entries entries = store::Entries::applying) {
  return judge::judged(required(store::load_part(database, id, files, entries), id));
}

// For a view that shows failures in full, with the entries that nearly match them.
model::JudgedRun explained_part(const Database& database, const std::string& id,
                                const std::set<std::string>& files) {
  model::JudgedRun part = judged_part(database, id, files);
  const bool has_failures = std::ranges::any_of(part.judgement.jobs, [](const model::JobResult& job) {
    return job.status == model::Status::failed || job.status == model::Status::flaky;
  });
  if (!has_failures || part.run.expectations.empty()) return part;
  return judged_part(database, id, files, store::Entries::all);
}

// For each failed job, its last result on the run's branch, else on any.
pages::EarlierAttempts earlier_attempts(const Database& database, const model::JudgedRun& judged) {
  pages::EarlierAttempts attempts;
  if (!judged.run.baseline_id.empty()) return attempts;
  store::ComparedRun compared = store::compared_run(judged.run);
  compared.jobs.clear();
  for (const auto* job : judge::with_status(judged.judgement, model::Status::failed))
    compared.jobs.insert(job->key());
  for (const auto& branch : {std::optional(label_of(judged.run, "branch")), std::optional<std::string>()}) {
    if (compared.jobs.empty()) break;
    auto results = store::earlier_results(database, compared,
                                          {.branch = branch, .only_older = true, .only_its_jobs = true});
    if (!results) continue;
    for (auto& attempt : results->attempts) {
      if (compared.jobs.erase(attempt.job) > 0) attempts[attempt.job] = attempt;
    }
  }
  return attempts;
}

judge::Side side_of(const model::JudgedRun& judged, const std::string& toolchain) {
  const auto& known = judged.judgement.toolchains;
  if (!toolchain.empty() &&
      std::ranges::none_of(known, [&](const auto& one) { return one.name == toolchain; }))
    refuse(404, "run {} has no toolchain \"{}\"", judged.run.id, toolchain);
  return {&judged, toolchain};
}

model::JudgedRun earlier_side(const Database& database, const std::string& name, const model::Run& after) {
  try {
    if (auto results = store::results_of_branch(database, name, store::compared_run(after)))
      return judge::judged(std::move(*results));
  } catch (const store::UnknownRun& error) {
    refuse(404, "{}", error.what());
  }
  return judged_run(database, run_id(database, name, store::compared_run(after)));
}

Json comparison_json(const Database& database, const Request& request, const std::string& before_name,
                     const std::string& after_id) {
  const pages::Slice slice = slice_of(request, 100);
  const auto change = choice<judge::Change>(request, "change");
  const model::JudgedRun after = judged_run(database, after_id);
  const model::JudgedRun before = earlier_side(database, before_name, after.run);
  const std::string& before_id = before.run.id;
  const report::ComparedRuns comparison{before_id, after_id,
                                        side_of(before, request.text("before_toolchain")),
                                        side_of(after, request.text("after_toolchain"))};
  judge::Diff diff = judge::diff(comparison.before, comparison.after,
                                 request.says("jobs", "shared") ? judge::Extent::shared : judge::Extent::all);

  auto& differences = diff.differences;
  std::erase_if(differences, [&](const auto& one) { return change && one.change != *change; });
  std::ranges::stable_sort(differences, [](const auto& a, const auto& b) {
    return std::pair(!a.regression, a.change) < std::pair(!b.regression, b.change);
  });
  const size_t total = differences.size();
  differences.resize(slice.end(total));
  differences.erase(differences.begin(), differences.begin() + static_cast<ptrdiff_t>(slice.begin(total)));
  const size_t gaps = diff.gaps.size();
  diff.gaps.resize(std::min(gaps, kMostGaps));

  Json json = report::diff_document(comparison, diff);
  for (size_t i = 0; i < differences.size(); ++i)
    json["differences"][i]["run"] =
        pages::find_job(after.judgement, differences[i].job) != nullptr ? after_id : before_id;
  json["more_not_compared"] = gaps - diff.gaps.size();
  json["changes"] = pages::changes_json(before.run, after.run);
  json["paging"] = paging_json(request, slice, total);
  return json;
}

}  // namespace

Json run_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 100);
  const auto files = request.says("files", "all") ? pages::Files::all : pages::Files::notable;
  const std::string id = run_id(database, request.run);
  pages::RunSummary summary = pages::decode_summary(summary_text(database, id));
  std::optional<pages::PreviousRun> previous;
  std::string previous_summary;
  if (const auto before = store::run_before(database, id)) {
    previous_summary = summary_text(database, *before);
    previous = {required(store::load_setup(database, *before), *before), pages::verdict_in(previous_summary)};
  }
  const auto earlier_jobs = [&] {
    const bool compares = previous && summary.view.at("baseline").is_null();
    return compares ? pages::decode_summary(previous_summary).jobs : std::vector<pages::JobRow>();
  };
  const model::JudgedRun failed =
      judged_part(database, id, pages::files_to_judge(summary.jobs, earlier_jobs));
  Json view =
      pages::run_view(std::move(summary), failed, previous, earlier_attempts(database, failed), files, slice);
  view["paging"] = paging_json(request, slice, view["files"]["total"]);
  return view;
}

Json jobs_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 100);
  const auto status = choice<model::Status>(request, "status");
  const std::string toolchain = request.text("toolchain");
  const std::string signature = request.text("signature");
  const std::string id = run_id(database, request.run);
  std::vector<pages::JobRow> jobs = pages::decode_summary(summary_text(database, id)).jobs;
  std::erase_if(jobs, [&](const pages::JobRow& job) {
    return (status && job.status != *status) || (!toolchain.empty() && job.key.toolchain != toolchain) ||
           (!signature.empty() && job.signature != signature);
  });
  std::set<std::string> files;
  for (size_t i = slice.begin(jobs.size()); i < slice.end(jobs.size()); ++i) files.insert(jobs[i].key.file);
  const model::JudgedRun judged = explained_part(database, id, files);
  Json list = Json::array();
  for (size_t i = slice.begin(jobs.size()); i < slice.end(jobs.size()); ++i) {
    const model::JobResult* job = pages::find_job(judged.judgement, jobs[i].key);
    if (job == nullptr) refuse(503, "run {} was replaced meanwhile", id);
    const auto* lead = job->leading_failure();
    list.push_back(report::job_json(*job));
    list.back()["headline"] = lead == nullptr ? Json() : Json(report::headline(*lead->failure));
  }
  return {
      {"format", 1},
      {"run", judged.run.id},
      {"filter", {{"status", request.text("status")}, {"toolchain", toolchain}, {"signature", signature}}},
      {"paging", paging_json(request, slice, jobs.size())},
      {"jobs", std::move(list)}};
}

Json job_view(const Database& database, const Request& request) {
  model::JobKey key{request.required("file"), request.required("toolchain")};
  if (!request.text("board").empty()) key.board = request.text("board");
  const model::JudgedRun judged = explained_part(database, run_id(database, request.run), {key.file});
  const model::JobResult* job = pages::find_job(judged.judgement, key);
  if (job == nullptr) refuse(404, "run {} has no job {}", judged.run.id, label_of(key));

  pages::JobViewOptions options{.run_name = fmt::format("{}/runs/{}", request.base.text(), judged.run.id),
                                .entry_maker = std::make_shared<judge::EntryMaker>(judged.run),
                                .read_log = store::stored_logs(database, judged.run.id),
                                .find_good =
                                    [&](const model::Attempt& attempt) {
                                      return store::load_good_transcript(database, judged.run, attempt);
                                    },
                                .checks = slice_of(request, 100)};
  if (!request.text("failure").empty()) {
    options.failure = request.number("failure", 0, 0, INT32_MAX);
    if (*options.failure >= job->shown_failures().size())
      refuse(404, "{} has no failure {}", label_of(key), *options.failure);
  }
  Json view = pages::job_view(judged, *job, options);
  view["paging"] = paging_json(request, options.checks, view["results"]["total"]);
  return view;
}

std::string log_text(const Database& database, const Request& request) {
  const std::string name = request.required("name");
  const std::string id = run_id(database, request.run);
  std::string text = store::stored_logs(database, id)(name);
  if (text.empty())
    refuse(404, "run {} has no log \"{}\"; only those of attempts with failures are kept", id, name);
  return text;
}

std::string run_document(const Database& database, const Request& request) {
  std::optional<model::Run> run;
  store::ComparedRun compared{.id = request.text("except"),
                              .pull_request = request.text("pull_request"),
                              .base_branch = request.text("base_branch")};
  try {
    const auto read = [&](const char* name, auto& value) {
      const std::string source = fmt::format("the parameter \"{}\"", name);
      if (const std::string text = request.text(name); !text.empty())
        codec::reading(source, [&] { codec::parse(text, source).get_to(value); });
    };
    read("configurations", compared.configurations);
    read("started", compared.started);
    run = store::results_of_branch(database, request.run, compared);
  } catch (const store::UnknownRun& error) {
    refuse(404, "{}", error.what());
  } catch (const sys::Error& error) {
    refuse(400, "{}", error.what());
  }
  if (!run) {
    const std::string id = run_id(database, request.run, compared);
    run = required(store::load_run(database, id), id);
  }
  return codec::encode_document(*run, request.says("logs", "all") ? store::kept_names(*run) : sys::Strings(),
                                store::stored_logs(database, run->id))
      .bytes;
}

Json compare_view(const Database& database, const Request& request) {
  constexpr size_t kSuggestions = 30;
  const auto recent = store::list_runs(database, {}, 0, kSuggestions);
  std::string after = request.text("after");
  std::string before = request.text("before");
  if (!after.empty() || !recent.empty()) after = after.empty() ? recent[0].id : run_id(database, after);
  if (!store::is_relative_name(before))
    before = before.empty() ? store::run_before(database, after).value_or("") : run_id(database, before);

  Json view = before.empty() ? Json{{"format", 1}, {"verdict", nullptr}}
                             : comparison_json(database, request, before, after);
  view["filter"] = {{"before", before}, {"after", after}};
  for (const char* name : {"before_toolchain", "after_toolchain", "change"})
    view["filter"][name] = request.text(name);
  view["recent"] = Json::array();
  for (const auto& run : recent) view["recent"].push_back(run_row_json(run));
  return view;
}

}  // namespace server
