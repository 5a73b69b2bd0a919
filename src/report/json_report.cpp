#include "report/json_report.h"

#include <utility>

#include "model/subject.h"
#include "report/json_values.h"
#include "report/wording.h"
#include "sys/clock.h"

namespace report {
namespace {

using codec::Json;

Json last_good_json(const std::optional<model::GoodReply>& reply) {
  if (!reply) return {};
  return {{"run", reply->run.id}, {"debugger", or_null(reply->run.debugger)}, {"reply", reply->text}};
}

Json parting_json(const model::Attempt* attempt) {
  if (attempt == nullptr || !attempt->parting) return {};
  const model::Parting& parting = *attempt->parting;
  return {{"run", parting.run.id},
          {"debugger", or_null(parting.run.debugger)},
          {"command", parting.command},
          {"good", parting.good},
          {"bad", parting.bad}};
}

Json since_green_json(const model::Run& run) {
  Json list = Json::array();
  for (const auto& since : run.since_green) {
    Json changed = Json::array();
    for (const auto& one : since.differences)
      changed.push_back({{"what", one.what},
                         {"before", one.before},
                         {"after", one.after},
                         {"scope", one.scope},
                         {"toolchain", or_null(one.toolchain)}});
    list.push_back(
        {{"run", or_null(since.run)}, {"toolchains", since.toolchains}, {"changed", std::move(changed)}});
  }
  return list;
}

Json failures_json(const std::vector<model::JudgedFailure>& failures) {
  Json list = Json::array();
  for (const auto& judged : failures) {
    const model::Failure& failure = *judged.failure;
    list.push_back({{"kind", failure.kind},
                    {"check", or_null(failure.check)},
                    {"expected", judged.expectation != nullptr},
                    {"near_miss", or_null(judged.near_miss)},
                    {"tolerated", false},
                    {"in_baseline", judged.in_baseline},
                    {"follows", judged.follows},
                    {"signature", judged.signature},
                    {"cause", failure.cause},
                    {"command", failure.command},
                    {"detail", failure.detail},
                    {"log_line", failure.log_line},
                    {"place", or_null(failure.place)},
                    {"inner_place", or_null(failure.inner_place)},
                    {"pattern", or_null(failure.pattern)},
                    {"last_good", last_good_json(failure.last_good)}});
  }
  return list;
}

Json attempt_json(const model::Attempt& attempt) {
  Json evidence = Json::array();
  for (const auto& name : attempt.evidence) evidence.push_back(directory_of(attempt) / name);
  return {{"number", attempt.number},
          {"seconds", attempt.seconds},
          {"complete", attempt.complete},
          {"gpu", or_null(sys::join(attempt.gpus, ","))},
          {"standing", attempt.standing},
          {"alone", attempt.alone},
          {"host", attempt.host},
          {"worker", attempt.worker},
          {"started", attempt.started},
          {"waited", attempt.waited},
          {"cpu_seconds", attempt.cpu_seconds},
          {"builds", attempt.builds},
          {"builds_saved", attempt.builds_saved},
          {"builds_compared", attempt.builds_compared},
          {"timeout", attempt.timeout > 0 ? Json(attempt.timeout) : Json()},
          {"checks", tally(attempt.checks)},
          {"failures", attempt.failures.size()},
          {"log", log_of(attempt)},
          {"left_running", attempt.left_running},
          {"evidence", std::move(evidence)}};
}

Json sick_gpus_json(const model::Run& run) {
  Json list = Json::array();
  for (const auto& gpu : run.sick_gpus) {
    list.push_back({{"host", gpu.host},
                    {"device", gpu.device},
                    {"time", sys::utc_text(gpu.time)},
                    {"cause", gpu.cause},
                    {"probe_ever_passed", run.probe_passed},
                    {"last_job", or_null(gpu.last_job)},
                    {"previous_job", or_null(gpu.previous_job)}});
  }
  return list;
}

Json facts_json(const model::Run& run) {
  Json facts = Json::array();
  for (const auto& fact : subject_of(run).facts) {
    facts.push_back({{"name", fact.name},
                     {"value", fact.value},
                     {"digest", or_null(fact.digest)},
                     {"scope", fact.scope},
                     {"toolchain", or_null(fact.toolchain)},
                     {"doubt", or_null(fact.doubt)}});
  }
  return facts;
}

}  // namespace

Json job_json(const model::JobResult& job) {
  Json json = job.key();
  json["status"] = job.status;
  json["fails_run"] = job.fails_run;
  json["reason"] = or_null(job.reason);
  json["finding"] = or_null(job.finding);
  json["racy"] = job.racy;
  json["parting"] = parting_json(shown_attempt(job));
  json["skip_place"] = job.deciding != nullptr ? or_null(job.deciding->skip_place) : Json();
  json["skip_cause"] = job.deciding != nullptr ? or_null(job.deciding->skip_cause) : Json();
  json["reused"] = job.reused();
  json["newly_skipped"] = job.lost_passes;
  json["removed_passes"] = job.removed_passes;
  json["checks"] = job.deciding != nullptr ? Json(tally(job.deciding->checks)) : Json::object();
  json["deciding_attempt"] = job.deciding != nullptr ? Json(job.deciding->number) : Json();
  json["failures"] = failures_json(job.failures);
  json["cleared_failures"] = failures_json(job.cleared_failures);
  json["attempts"] = Json::array();
  for (const auto* attempt : job.attempts) json["attempts"].push_back(attempt_json(*attempt));
  return json;
}

Json blame_json(const model::Run& run) {
  Json causes = Json::array();
  for (const model::Blame& blame : run.blame) {
    Json trials = Json::array();
    for (const model::Trial& trial : blame.trials) {
      trials.emplace_back(trial.job).update({{"new", trial.new_parts},
                                             {"failed", trial.failed},
                                             {"passed", trial.passed},
                                             {"unclear", trial.unclear},
                                             {"remark", or_null(trial.remark)}});
    }
    causes.push_back({{"signature", blame.signature},
                      {"jobs", blame.jobs},
                      {"blamed", blame.blamed},
                      {"libraries", blame.libraries},
                      {"finding", blame.finding},
                      {"good_run", or_null(blame.good_run)},
                      {"bisect", blame.bisect},
                      {"trials", std::move(trials)}});
  }
  return causes;
}

Json run_json(const model::JudgedRun& judged) {
  const auto& [run, judgement] = std::tie(judged.run, judged.judgement);
  Json toolchains = Json::object();
  for (const auto& toolchain : judgement.toolchains) {
    const auto* compilers = find_toolchain(run.settings, toolchain.name);
    toolchains[toolchain.name] = {{"verdict", toolchain.verdict},
                                  {"checks", toolchain.checks},
                                  {"jobs", toolchain.jobs},
                                  {"compiler", or_null(compilers != nullptr ? compilers->version : "")}};
  }
  Json problems = Json::array();
  for (const auto& problem : judged.findings.problems) {
    Json jobs = Json::array();
    for (const auto* job : problem.jobs) jobs.push_back(job->key());
    problems.push_back({{"signature", problem.signature}, {"jobs", std::move(jobs)}});
  }
  Json cut_off = Json::array();
  for (const auto* job : judged.findings.cut_off) cut_off.push_back(job->key());
  return {
      {"format", 1},
      {"run", run.id},
      {"verdict", judgement.verdict},
      {"reasons", judgement.reasons},
      {"shard", run.shard ? Json{{"index", run.shard->index}, {"count", run.shard->split.size()}} : Json()},
      {"started", sys::utc_text(run.started)},
      {"seconds", seconds_of(run)},
      {"labels", run.labels},
      {"environment", run.environment},
      {"facts", facts_json(run)},
      {"baseline", or_null(run.baseline_id)},
      {"against_baseline", or_null(judged.findings.against_baseline)},
      {"changes", judged.findings.changes},
      {"since_green", since_green_json(run)},
      {"cut_off", std::move(cut_off)},
      {"toolchains", std::move(toolchains)},
      {"problems", std::move(problems)},
      {"blame", blame_json(run)},
      {"sick_gpus", sick_gpus_json(run)},
      {"notes", judged.findings.notices}};
}

std::string json_report(const model::JudgedRun& judged) {
  // A job at a time, and a job a line: the tree of a whole large run would dwarf the run itself.
  std::string text = codec::dump(run_json(judged), codec::Layout::indented);
  text.resize(text.rfind("\n}"));
  text += ",\n  \"jobs\": [";
  const char* separator = "\n    ";
  for (const auto& job : judged.judgement.jobs)
    text += std::exchange(separator, ",\n    ") + codec::dump(job_json(job));
  return text + "\n  ]\n}\n";
}

std::string json_plan(const model::Run& run) {
  Json jobs = Json::array();
  for (const auto& job : run.plan) {
    Json json = job.key;
    json["gpu"] = job.gpu != model::GpuNeed::none;
    json["left_out"] = or_null(job.left_out);
    jobs.push_back(std::move(json));
  }
  return codec::dump({{"format", 1}, {"suite", run.settings.suite}, {"jobs", std::move(jobs)}},
                     codec::Layout::indented);
}

}  // namespace report
