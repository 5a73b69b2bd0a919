#include "codec/run_text.h"

#include <cmath>

#include "codec/model_json.h"

namespace codec {
namespace {

constexpr int kRunFormat = 1;
constexpr int kHistoryFormat = 1;
constexpr int kJobListFormat = 1;

// Before there were surveys, a shard had one hash for the suite's library and the files of its plan.
void read_older_facts(const Json& header, model::Run& run) {
  const std::string hash = header.value("/shard/suite_hash"_json_pointer, "");
  if (!hash.empty()) run.survey.push_back({"planned test files", hash.substr(0, 12), hash});
}

}  // namespace

std::string encode_header(const model::Run& run) {
  Json header = {{"format", kRunFormat}};
  header.update(Json(run));
  return dump(std::move(header), Layout::indented);
}

model::Run decode_header(std::string_view text, std::string_view source) {
  const Json header = parse(text, source);
  require_format(header, kRunFormat, source);
  auto run = reading(source, [&] { return header.get<model::Run>(); });
  if (run.shard) reading(source, [&] { read_older_facts(header, run); });
  if (!sys::is_plain_word(run.id) || run.id.starts_with('.') || sys::contains(run.id, "/")) {
    sys::fail("{} is malformed: it has no usable run id", source);
  }
  return run;
}

std::string encode_attempt(const model::Attempt& attempt) { return dump(attempt); }

model::Attempt decode_attempt(std::string_view line, std::string_view source) {
  return reading(source, [&] { return parse(line, source).get<model::Attempt>(); });
}

std::optional<std::string> encode_event(const model::Event& event) {
  if (const auto* sick = std::get_if<model::GpuFellSick>(&event)) return dump({{"sick_gpu", *sick->gpu}});
  if (std::holds_alternative<model::ProbePassed>(event)) return dump({{"probe_passed", true}});
  if (const auto* broke = std::get_if<model::ToolsBroke>(&event))
    return dump({{"broken_tools", *broke->tools}});
  if (const auto* survey = std::get_if<model::Surveyed>(&event)) return dump({{"survey", *survey->facts}});
  if (const auto* check = std::get_if<model::ToolCheckDue>(&event))
    return dump({{"tool_check_due", check->due}});
  if (const auto* remark = std::get_if<model::Remarked>(&event)) return dump({{"remark", remark->text}});
  if (const auto* stop = std::get_if<model::Stopped>(&event)) return dump({{"stopped", stop->reason}});
  return std::nullopt;
}

void apply_event(std::string_view line, std::string_view source, model::Run& run) {
  const Json event = parse(line, source);
  reading(source, [&] {
    if (event.contains("sick_gpu")) run.sick_gpus.push_back(event["sick_gpu"].get<model::SickGpu>());
    if (event.contains("probe_passed")) run.probe_passed = true;
    if (event.contains("broken_tools"))
      add_broken_tools(run, event["broken_tools"].get<model::BrokenTools>());
    if (event.contains("survey")) event["survey"].get_to(run.survey);
    if (event.contains("tool_check_due")) event["tool_check_due"].get_to(run.tool_check_due);
    if (event.contains("remark")) run.remarks.push_back(event["remark"].get<std::string>());
    if (event.contains("stopped")) event["stopped"].get_to(run.stopped);
  });
}

std::string encode_history(const model::History& history) {
  Json jobs = Json::array();
  for (const auto& [key, past] : history) {
    Json job = key;
    job["seconds"] = std::round(past.seconds * 100) / 100;
    job["failed"] = past.failed;
    if (past.has_flaked) job["has_flaked"] = true;
    if (!past.skips.empty()) job["skips"] = past.skips;
    jobs.push_back(std::move(job));
  }
  return dump({{"format", kHistoryFormat}, {"jobs", std::move(jobs)}}) + "\n";
}

model::History decode_history(std::string_view text, std::string_view source) {
  const Json document = parse(text, source);
  require_format(document, kHistoryFormat, source);
  return reading(source, [&] {
    model::History history;
    for (const auto& job : document.at("jobs")) {
      history[job.get<model::JobKey>()] = {job.at("seconds").get<double>(), job.at("failed").get<bool>(),
                                           job.value("has_flaked", false), job.value("skips", "")};
    }
    return history;
  });
}

std::vector<model::JobKey> decode_job_list(std::string_view text, std::string_view source) {
  const Json document = parse(text, source);
  require_format(document, kJobListFormat, source);
  return reading(source, [&] { return document.at("jobs").get<std::vector<model::JobKey>>(); });
}

}  // namespace codec
