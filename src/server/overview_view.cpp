#include "report/json_values.h"
#include "server/views.h"
#include "sys/clock.h"

namespace server {
namespace {

using model::Verdict;
using store::ConfigurationRuns;
using store::RunRow;

constexpr size_t kGapsCompared = 10;
constexpr double kOverdueFactor = 1.5;
constexpr double kLeastSilence = 1.5 * sys::kDay;
// In these, one job may have broken as another was fixed. Further back, only a rise in failures is looked at.
constexpr size_t kRunsSearchedInFull = 30;
constexpr size_t kFilesNamed = 3;
constexpr size_t kCausesShown = 5;

struct RunInterval {
  double silence = 0;
  // The median of the last gaps between runs.
  std::optional<double> usual_gap;

  bool overdue() const { return usual_gap && silence > std::max(kLeastSilence, kOverdueFactor * *usual_gap); }
};

RunInterval arrival_of(const ConfigurationRuns& track, double now) {
  std::vector<double> gaps;
  for (size_t i = 1; i < std::min(track.runs.size(), kGapsCompared + 1); ++i)
    gaps.push_back(track.runs[i - 1].started - track.runs[i].started);
  std::sort(gaps.begin(), gaps.end());
  return {std::max(0.0, now - track.runs[0].started),
          gaps.empty() ? std::nullopt : std::optional(gaps[gaps.size() / 2])};
}

Json last_break(const Database& database, const ConfigurationRuns& track) {
  for (size_t i = 0; i < track.runs.size(); ++i) {
    const RunRow& run = track.runs[i];
    const RunRow* before = i + 1 < track.runs.size() ? &track.runs[i + 1] : nullptr;
    const bool rose = before == nullptr || run.failed > before->failed;
    if (run.failed == 0 || (!rose && i >= kRunsSearchedInFull)) continue;
    sys::Strings files = store::newly_failed(database, track, run, before);
    if (files.empty()) continue;
    Json json = run_row_json(run);
    json["previous"] = before == nullptr ? Json() : Json(before->id);
    json["more_files"] = files.size() - std::min(files.size(), kFilesNamed);
    json["files"] = Json::array();
    for (size_t j = 0; j < std::min(files.size(), kFilesNamed); ++j)
      json["files"].push_back({{"file", files[j]}});
    return json;
  }
  return {};
}

Json track_json(const Database& database, const ConfigurationRuns& track, double now, size_t trend_runs) {
  const RunRow& latest = track.runs[0];
  const auto change =
      std::ranges::find_if(track.runs, [&](const RunRow& run) { return run.verdict != latest.verdict; });
  const RunInterval arrival = arrival_of(track, now);
  Json json = {{"id", track.id}};
  json.update(configuration_json(track.configuration));
  json["verdict"] = latest.verdict;
  json["latest"] = run_row_json(latest);
  json["since"] = run_row_json(*(change - 1));
  json["runs_since"] = change - track.runs.begin();
  json["runs"] = track.runs.size();
  json["overdue"] = arrival.overdue();
  json["silent_seconds"] = arrival.silence;
  json["usual_gap_seconds"] = report::or_null(arrival.usual_gap);
  json["last_break"] = last_break(database, track);
  Json& trend = json["trend"] = Json::array();
  for (size_t i = 0; i < std::min(track.runs.size(), trend_runs); ++i)
    trend.push_back(run_row_json(track.runs[i]));
  return json;
}

store::RunFilter filter_of(const Request& request, bool side_runs) {
  return {request.text("branch"), static_cast<int64_t>(request.number("configuration", 0, 1, INT32_MAX)),
          side_runs};
}

}  // namespace

Json overview_view(const Database& database, const Request& request) {
  const store::RunFilter filter = filter_of(request, request.says("include", "all"));
  const pages::Slice slice = slice_of(request, 12);
  const size_t trend_runs = request.number("runs", 40, 1, 365);
  const double now = sys::wall_time();
  std::vector<ConfigurationRuns> tracks = store::list_tracks(database, filter);

  model::Tally<Verdict> verdicts;
  size_t overdue = 0;
  // What needs a look comes first, but what has long stopped, such as an old branch, does not hide the
  // living.
  std::map<int64_t, int> ranks;
  for (const ConfigurationRuns& track : tracks) {
    const RunInterval arrival = arrival_of(track, now);
    ++verdicts[track.runs[0].verdict];
    overdue += arrival.overdue() ? 1 : 0;
    constexpr double kForgotten = 30 * sys::kDay;
    ranks[track.id] = arrival.silence > kForgotten             ? 3
                      : arrival.overdue()                      ? 1
                      : track.runs[0].verdict != Verdict::pass ? 0
                                                               : 2;
  }
  std::ranges::sort(tracks, [&](const ConfigurationRuns& a, const ConfigurationRuns& b) {
    return std::tie(ranks[a.id], b.runs[0].started, a.configuration) <
           std::tie(ranks[b.id], a.runs[0].started, b.configuration);
  });

  Json list = Json::array();
  for (size_t i = slice.begin(tracks.size()); i < slice.end(tracks.size()); ++i)
    list.push_back(track_json(database, tracks[i], now, trend_runs));
  return {{"format", 1},
          {"server", request.base.text()},
          {"stored_runs", store::count_runs(database, {})},
          {"filter", {{"branch", filter.branch}, {"include_all", filter.side_runs}}},
          {"triage", causes_json(database, {.window = {.branch = filter.branch},
                                            .configuration = filter.configuration,
                                            .pull_requests = filter.side_runs,
                                            .limit = kCausesShown,
                                            .only_present = true})},
          {"verdicts", verdicts},
          {"overdue", overdue},
          {"paging", paging_json(request, slice, tracks.size())},
          {"configurations", std::move(list)}};
}

Json runs_view(const Database& database, const Request& request) {
  const store::RunFilter filter = filter_of(request, true);
  const pages::Slice slice = slice_of(request, 50);
  Json runs = Json::array();
  for (const RunRow& run : store::list_runs(database, filter, slice.offset, slice.limit))
    runs.push_back(run_row_json(run));
  return {{"format", 1},
          {"filter", {{"branch", filter.branch}, {"configuration", filter.configuration}}},
          {"paging", paging_json(request, slice, store::count_runs(database, filter))},
          {"runs", std::move(runs)}};
}

}  // namespace server
