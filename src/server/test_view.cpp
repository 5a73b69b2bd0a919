#include "report/history_report.h"
#include "report/json_values.h"
#include "server/views.h"
#include "store/history.h"
#include "store/runs.h"
#include "store/search.h"
#include "sys/clock.h"

namespace server {
namespace {

using model::Outcome;
using model::Status;
using trends::PastResult;

constexpr size_t kMostRows = 30;
// Each costs the reading of two runs' headers.
constexpr size_t kStreaksExplained = 6;

std::string file_named(const Database& database, const std::string& text) {
  const sys::Strings files = store::files_named(database, text);
  if (files.empty()) refuse(404, "no stored run has the file {}", text);
  if (files.size() > 1) refuse(400, "\"{}\" fits several files, such as {} and {}", text, files[0], files[1]);
  return files[0];
}

// Turns the file's statuses into those of one of its checks.
void narrow_to_check(std::vector<PastResult>& results, const store::CheckOutcomes& outcomes,
                     const std::string& file) {
  for (PastResult& result : results) {
    const auto found =
        outcomes.find({result.run, {file, result.configuration.toolchain, result.configuration.board}});
    if (found == outcomes.end()) {
      result.status = Status::not_run;
    } else if (is_skip(found->second)) {
      result.status = Status::skipped;
    } else if (!is_failing(found->second)) {
      result.status = found->second == Outcome::xfail || found->second == Outcome::kfail ? Status::expected
                                                                                         : Status::passed;
    } else if (result.status != Status::failed) {
      result.status = Status::expected;
    }
  }
}

Json result_json(const PastResult* result) {
  if (result == nullptr) return {};
  return {{"run", result->run},
          {"started", sys::utc_text(result->started)},
          {"commit", report::or_null(result->commit)},
          {"status", result->status},
          {"seconds", result->seconds},
          {"signature", report::or_null(result->signature)}};
}

class Streaks {
 public:
  explicit Streaks(const Database& database) : database_(database) {}

  Json json_of(const trends::Series& series) {
    if (!series.streak) return {};
    const trends::Streak& streak = *series.streak;
    Json changes;
    if (streak.last_good != nullptr && explained_++ < kStreaksExplained) {
      const auto& before = header(streak.last_good->run);
      const auto& after = header(streak.first_bad->run);
      if (before && after) changes = pages::changes_json(*before, *after, series.configuration().toolchain);
    }
    return {{"runs", streak.runs},
            {"first_bad", result_json(streak.first_bad)},
            {"last_good", result_json(streak.last_good)},
            {"ended_by", result_json(streak.ended_by)},
            {"changes", std::move(changes)}};
  }

 private:
  const std::optional<model::Run>& header(const std::string& id) {
    if (!headers_.contains(id)) headers_[id] = store::load_setup(database_, id);
    return headers_[id];
  }

  const Database& database_;
  std::map<std::string, std::optional<model::Run>> headers_;
  size_t explained_ = 0;
};

}  // namespace

Json test_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 36);
  const std::string file = file_named(database, request.required("file"));
  const std::string check = request.text("check");
  auto results = store::file_history(
      database, file, {.toolchain = request.text("toolchain"), .branch = request.text("branch")});
  if (!check.empty()) {
    const store::CheckOutcomes outcomes = store::check_outcomes(database, file, check);
    if (outcomes.empty()) refuse(404, "no stored run of {} has the check \"{}\"", file, check);
    narrow_to_check(results, outcomes, file);
  }

  std::vector<const PastResult*> runs;
  for (const PastResult& result : results) {
    if (runs.empty() || runs.back()->run != result.run) runs.push_back(&result);
  }
  Json columns = Json::array();
  std::map<std::string_view, size_t> places;
  for (size_t i = slice.begin(runs.size()); i < slice.end(runs.size()); ++i) {
    places[runs[i]->run] = columns.size();
    columns.push_back({{"run", runs[i]->run},
                       {"started", sys::utc_text(runs[i]->started)},
                       {"commit", report::or_null(runs[i]->commit)}});
  }

  Json rows = Json::array();
  size_t more_rows = 0;
  Streaks streaks(database);
  std::vector<trends::Series> all = trends::series_of(results);
  // A nightly's long row comes before a pull request's short one.
  std::ranges::stable_sort(all, [](auto& a, auto& b) { return a.results.size() > b.results.size(); });
  for (const trends::Series& series : all) {
    std::vector<const PastResult*> cells(columns.size());
    for (const PastResult* result : series.results) {
      if (const auto place = places.find(result->run); place != places.end()) cells[place->second] = result;
    }
    if (std::ranges::all_of(cells, [](const PastResult* cell) { return cell == nullptr; })) continue;
    if (rows.size() == kMostRows) {
      ++more_rows;
      continue;
    }
    Json& row = rows.emplace_back(configuration_json(series.configuration()));
    row["streak"] = streaks.json_of(series);
    Json& shown = row["results"] = Json::array();
    for (const PastResult* cell : cells) shown.push_back(result_json(cell));
  }
  sys::Strings patterns;
  for (const auto& association : trends::associations_in(results))
    patterns.push_back(report::association_text(association));
  return {{"format", 1},
          {"file", file},
          {"check", report::or_null(check)},
          {"filter", {{"branch", request.text("branch")}, {"toolchain", request.text("toolchain")}}},
          {"patterns", patterns},
          {"paging", paging_json(request, slice, runs.size())},
          {"runs", std::move(columns)},
          {"more_configurations", more_rows},
          {"configurations", std::move(rows)}};
}

}  // namespace server
