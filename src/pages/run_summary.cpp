#include "pages/run_summary.h"

#include <cstring>
#include <functional>

#include "judge/findings.h"
#include "model/subject.h"
#include "pages/run_view.h"
#include "pages/shown_problems.h"
#include "report/json_values.h"
#include "report/wording.h"

namespace pages {
namespace {

using codec::Json;
using model::JobResult;
using model::Status;

constexpr size_t kMostListed = 50;
constexpr std::string_view kSource = "a run's summary";

// The first job that says where or why it gave up.
Json skip_example(const model::ReasonGroup& group) {
  for (const JobResult* job : group.jobs) {
    const model::Attempt* attempt = job->deciding;
    if (attempt == nullptr || (attempt->skip_place.empty() && attempt->skip_cause.empty())) continue;
    Json json = job->key();
    json["skip_place"] = report::or_null(attempt->skip_place);
    json["skip_cause"] = report::or_null(sys::shorten(attempt->skip_cause, kLongestText));
    return json;
  }
  return {};
}

Json cut_off_line(const JobResult& job) {
  const model::Attempt* attempt = job.attempts.empty() ? nullptr : job.attempts.back();
  const bool has_failure = attempt != nullptr && !attempt->failures.empty();
  Json json = job.key();
  json["command"] =
      report::or_null(has_failure ? sys::shorten(attempt->failures.back().command, kLongestText) : "");
  return json;
}

void add_lists(Json& view, const model::JudgedRun& judged) {
  const model::JobResults flaky = judge::with_status(judged.judgement, Status::flaky);
  view["flaky"] = Json::array();
  for (size_t i = 0; i < std::min(flaky.size(), kMostListed); ++i)
    view["flaky"].push_back(job_line(*flaky[i]));
  view["more_flaky"] = flaky.size() - view["flaky"].size();
  view["cut_off"] = Json::array();
  for (const JobResult* job : judged.findings.cut_off) view["cut_off"].push_back(cut_off_line(*job));

  view["untested"] = Json::array();
  for (const Status status : {Status::not_run, Status::skipped}) {
    const auto& reasons = judged.findings.by_reason(status);
    for (size_t i = 0; i < std::min(reasons.size(), kMostListed); ++i) {
      view["untested"].push_back({{"status", status},
                                  {"reason", sys::shorten(reasons[i].reason, kLongestText)},
                                  {"jobs", reasons[i].jobs.size()},
                                  {"example", skip_example(reasons[i])}});
    }
  }
}

Json facts_json(const model::Run& run) {
  Json rows = Json::array();
  for (const auto& fact : subject_of(run).facts) {
    if (!fact.value.empty()) rows.push_back({{"what", label_of(fact)}, {"value", fact.value}});
  }
  return rows;
}

size_t fingerprint_of(const JobResult& job) {
  std::string text = std::to_string(tally(job.deciding->checks)[model::Outcome::pass]);
  for (const auto& one : job.failures)
    text += fmt::format("\n{} {}", name_of(one.failure->kind), one.failure->check.value_or(one.signature));
  return std::hash<std::string>()(text);
}

// Parsing the rows as JSON would take most of a page's time.
template <typename Plain>
void append(std::string& text, Plain value) {
  text.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string_view take_bytes(std::string_view& text, size_t size) {
  if (size > text.size()) sys::fail("{} is cut off", kSource);
  const std::string_view bytes = text.substr(0, size);
  text.remove_prefix(size);
  return bytes;
}

template <typename Plain>
Plain take(std::string_view& text) {
  Plain value{};
  std::memcpy(&value, take_bytes(text, sizeof value).data(), sizeof value);
  return value;
}

void append_text(std::string& text, const std::string& value) {
  append(text, static_cast<uint32_t>(value.size()));
  text += value;
}

std::string_view take_text(std::string_view& text) { return take_bytes(text, take<uint32_t>(text)); }

}  // namespace

Json job_line(const JobResult& job) {
  Json json = job.key();
  json["headline"] = sys::shorten(report::headline(*job.leading_failure()->failure), kLongestText);
  json["finding"] = report::or_null(job.finding);
  return json;
}

RunSummary summary_of(const model::JudgedRun& judged) {
  RunSummary summary{.view = report::run_json(judged)};
  Json& view = summary.view;
  view["problems"] = nullptr;
  view["origin"] = judged.run.origin;
  const std::string verdict = report::verdict_line(judged.judgement);
  view["summary"] = verdict.substr(verdict.find(": ") + 2);
  add_lists(view, judged);
  view["timeline"] = timeline_json(judged);
  view["setup"] = facts_json(judged.run);
  for (const auto& job : judged.judgement.jobs) {
    const auto* lead = job.leading_failure();
    summary.jobs.push_back({job.key(), job.status, job.deciding == nullptr ? -1 : job.deciding->seconds,
                            job.reused(), lead == nullptr ? "" : lead->signature});
  }
  for (uint32_t place = 0; place < judged.findings.problems.size(); ++place) {
    for (const JobResult* job : judged.findings.problems[place].jobs) {
      JobRow& row = summary.jobs[job - judged.judgement.jobs.data()];
      row.problem = place;
      row.beyond_baseline = is_beyond_baseline(*job);
      row.fingerprint = fingerprint_of(*job);
    }
  }
  return summary;
}

std::string encode(const RunSummary& summary) {
  std::string text;
  append(text, summary.view.at("verdict").get<model::Verdict>());
  append_text(text, codec::dump(summary.view));
  for (const JobRow& job : summary.jobs) {
    for (const auto* field : {&job.key.file, &job.key.toolchain, &job.key.board, &job.signature})
      append_text(text, *field);
    append(text, job.status);
    append(text, job.seconds);
    append(text, job.reused);
    if (job.status != Status::failed) continue;
    append(text, job.problem);
    append(text, job.beyond_baseline);
    append(text, job.fingerprint);
  }
  return text;
}

RunSummary decode_summary(std::string_view text) {
  take<model::Verdict>(text);
  RunSummary summary{.view = codec::parse(take_text(text), kSource)};
  while (!text.empty()) {
    JobRow& job = summary.jobs.emplace_back();
    for (auto* field : {&job.key.file, &job.key.toolchain, &job.key.board, &job.signature})
      *field = take_text(text);
    job.status = take<Status>(text);
    job.seconds = take<double>(text);
    job.reused = take<bool>(text);
    if (job.status != Status::failed) continue;
    job.problem = take<uint32_t>(text);
    job.beyond_baseline = take<bool>(text);
    job.fingerprint = take<size_t>(text);
  }
  return summary;
}

model::Verdict verdict_in(std::string_view text) { return take<model::Verdict>(text); }

bool is_large(const model::Run& run) {
  // In the time that it takes to load a job.
  constexpr size_t kLarge = 1500;
  constexpr size_t kChecksPerJob = 100;
  size_t checks = 0;
  size_t size = run.plan.size() + run.baseline.size();
  for (const auto& list : run.expectations) size += list.entries.size();
  for (const auto& attempt : run.attempts) {
    checks += attempt.checks.size();
    size += attempt.failures.size();
  }
  return size + checks / kChecksPerJob >= kLarge;
}

std::string summary_to_keep(const model::JudgedRun& judged) {
  return is_large(judged.run) ? encode(summary_of(judged)) : "";
}

}  // namespace pages
