#include <cmath>

#include "pages/run_view.h"

namespace pages {
namespace {

using codec::Json;
using model::Status;

constexpr size_t kMostLanes = 128;
// Of all lanes together, give or take those that differ from their neighbours.
constexpr double kMostSpans = 1000;
constexpr double kSpansPerLane = 300;

struct Span {
  const model::Attempt* first = nullptr;
  double start = 0;
  double end = 0;
  Status status = Status::passed;
  int attempts = 1;
};

// Workers come before GPUs, and worker 10 after worker 9.
using LaneKey = std::tuple<bool, std::string, size_t, std::string>;

Status status_of(const model::JobResult& job, const model::Attempt& attempt) {
  if (attempt.standing != model::Standing::counts) return Status::not_run;
  const bool went_well =
      attempt.failures.empty() && (job.status == Status::flaky || job.status == Status::failed);
  return went_well ? Status::passed : job.status;
}

std::vector<Span> merged(std::vector<Span> spans, double shortest) {
  std::ranges::sort(spans, [](auto& a, auto& b) { return a.start < b.start; });
  std::vector<Span> kept;
  std::map<Status, size_t> last_alike;
  for (const Span& span : spans) {
    const auto last = last_alike.find(span.status);
    if (last != last_alike.end() && span.end - kept[last->second].start < shortest) {
      kept[last->second].end = std::max(kept[last->second].end, span.end);
      ++kept[last->second].attempts;
    } else {
      last_alike[span.status] = kept.size();
      kept.push_back(span);
    }
  }
  return kept;
}

double milliseconds_only(double seconds) { return std::round(seconds * 1000) / 1000; }

Json span_json(const Span& span) {
  Json json = span.first->job;
  json["attempt"] = span.first->number;
  json["more_attempts"] = span.attempts - 1;
  json["status"] = span.status;
  json["start"] = milliseconds_only(span.start);
  json["seconds"] = milliseconds_only(span.end - span.start);
  return json;
}

}  // namespace

Json timeline_json(const model::JudgedRun& judged) {
  std::map<LaneKey, std::vector<Span>> lanes;
  std::map<std::string, int> hosts;
  for (const auto& job : judged.judgement.jobs) {
    for (const model::Attempt* attempt : job.attempts) {
      // A reused or imported attempt took none of this run's time.
      if (!attempt->reused_from.empty() || judged.run.origin == model::Origin::import) continue;
      const double start = std::max(0.0, attempt->started - judged.run.started);
      Span span{attempt, start, start + attempt->waited + attempt->seconds, status_of(job, *attempt)};
      const std::string worker = std::to_string(attempt->worker);
      lanes[{false, attempt->host, worker.size(), "worker " + worker}].push_back(span);
      span.start += attempt->waited;
      for (const auto& gpu : attempt->gpus)
        lanes[{true, attempt->host, gpu.size(), "GPU " + gpu}].push_back(span);
      ++hosts[attempt->host];
    }
  }
  const double seconds = seconds_of(judged.run);
  const double spans_per_lane = std::min(
      kSpansPerLane, kMostSpans / static_cast<double>(std::clamp<size_t>(lanes.size(), 1, kMostLanes)));
  Json list = Json::array();
  for (const auto& [key, spans] : lanes) {
    if (list.size() == kMostLanes) break;
    const auto& [is_gpu, host, digits, name] = key;
    Json shown = Json::array();
    for (const Span& span : merged(spans, seconds / spans_per_lane)) shown.push_back(span_json(span));
    list.push_back(
        {{"name", hosts.size() > 1 ? fmt::format("{} {}", host, name) : name}, {"spans", std::move(shown)}});
  }
  return {{"seconds", milliseconds_only(seconds)},
          {"more_lanes", lanes.size() - list.size()},
          {"lanes", std::move(list)}};
}

}  // namespace pages
