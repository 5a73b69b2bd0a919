#include "report/history_report.h"

#include <cmath>

#include "codec/model_json.h"
#include "sys/clock.h"

namespace report {
namespace {

using codec::Json;
using model::name_of;
using sys::printable;
using trends::PastResult;

constexpr size_t kCommitDigits = 12;
constexpr size_t kMarks = 60;

template <typename Value>
std::span<const Value> first(const std::vector<Value>& values, size_t most) {
  return std::span(values).first(std::min(values.size(), most));
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", share * 100, share < 0.00995 ? 2 : share < 0.0995 ? 1 : 0);
}

std::string marks_of(const trends::Series& series, const Style& style) {
  // By position in model::Status.
  constexpr std::string_view kLetters = "?F~xs+.";
  std::string marks;
  for (const PastResult* result : first(series.results, kMarks))
    marks.insert(
        0, style.paint(colour_of(result->status), kLetters.substr(static_cast<size_t>(result->status), 1)));
  return marks;
}

std::string tally_text(const trends::Series& series) {
  model::Tally<model::Status> tally;
  for (const PastResult* result : series.results) ++tally[result->status];
  sys::Strings parts;
  for (const auto status : model::all_of<model::Status>()) {
    if (tally[status] > 0) parts.push_back(fmt::format("{} {}", tally[status], name_of(status)));
  }
  return fmt::format("{}: {}", sys::count_of(series.results.size(), "run"), sys::join(parts, ", "));
}

std::string streak_text(const ExplainedSeries& explained) {
  if (!explained.series.streak) return {};
  const trends::Streak& streak = *explained.series.streak;
  const std::string runs = sys::count_of(streak.runs, "run");
  std::string text = streak.ended_by == nullptr
                         ? fmt::format("  Fails since run {} ({}).\n", streak.first_bad->run, runs)
                         : fmt::format("  Last failed from run {} ({}), and went well again in {}.\n",
                                       streak.first_bad->run, runs, streak.ended_by->run);
  if (streak.first_alike != streak.first_bad)
    text += fmt::format("  It failed in another way before run {}.\n", streak.first_alike->run);
  if (streak.last_good == nullptr) return text + "  No earlier run is known to have gone well.\n";
  if (explained.changes.empty())
    return text + fmt::format("  Nothing that is recorded changed since the last good run, {}.\n",
                              streak.last_good->run);
  text += fmt::format("  Changed since the last good run, {}:\n", streak.last_good->run);
  const auto value = [](const std::string& what) {
    return what.empty() ? "(none)" : sys::shorten(what, 200);
  };
  std::vector<std::vector<Cell>> rows;
  rows.reserve(explained.changes.size());
  for (const auto& change : explained.changes)
    rows.push_back(
        {{"    " + change.what}, {fmt::format("{} -> {}", value(change.before), value(change.after))}});
  return text + table(rows, 2);
}

std::string rows_text(const trends::Series& series, size_t most_rows, const Style& style) {
  std::vector<std::vector<Cell>> rows(1);
  for (const char* title : {"  run", "status", "attempts", "time", "host", "commit", "failure"})
    rows[0].push_back({title, Colour::dim});
  for (const PastResult* result : first(series.results, most_rows)) {
    const bool reused = result->attempts == 0 && result->status != model::Status::not_run &&
                        result->status != model::Status::skipped;
    rows.push_back({{"  " + result->run},
                    {std::string(name_of(result->status)), colour_of(result->status)},
                    {reused ? "reused" : std::to_string(result->attempts)},
                    {result->attempts == 0 ? "" : sys::duration_text(result->seconds)},
                    {result->host},
                    {result->commit.substr(0, kCommitDigits)},
                    {sys::shorten(result->signature, 80)}});
  }
  return table(rows, rows[0].size(), style);
}

Json run_or_null(const PastResult* result) { return result == nullptr ? Json() : Json(result->run); }

Json streak_json(const ExplainedSeries& explained) {
  if (!explained.series.streak) return {};
  const trends::Streak& streak = *explained.series.streak;
  Json changes = Json::array();
  for (const auto& change : explained.changes)
    changes.push_back({{"what", change.what}, {"before", change.before}, {"after", change.after}});
  return {{"began", streak.first_bad->run},
          {"runs", streak.runs},
          {"signature", streak.first_alike->signature},
          {"signature_since", streak.first_alike->run},
          {"last_good", run_or_null(streak.last_good)},
          {"ended_by", run_or_null(streak.ended_by)},
          {"changes", std::move(changes)}};
}

Json associations_json(const std::vector<trends::Association>& associations) {
  Json list = Json::array();
  for (const auto& one : associations) {
    list.push_back({{"factor", name_of(one.factor)},
                    {"value", one.value},
                    {"failures", one.there.failures},
                    {"runs", one.there.tries},
                    {"failures_elsewhere", one.elsewhere.failures},
                    {"runs_elsewhere", one.elsewhere.tries}});
  }
  return list;
}

}  // namespace

std::string configuration_text(const model::Configuration& configuration) {
  sys::Strings parts = {configuration.toolchain};
  if (configuration.board != "unix") parts.push_back("board " + configuration.board);
  if (!configuration.flags.empty()) parts.push_back(configuration.flags);
  if (configuration.check_type != "check") parts.push_back(configuration.check_type);
  if (!configuration.gpu.empty()) parts.push_back(configuration.gpu);
  if (!configuration.branch.empty()) parts.push_back("branch " + configuration.branch);
  return sys::join(parts, ", ");
}

std::string association_text(const trends::Association& association) {
  const auto& [factor, value, there, elsewhere] = association;
  return fmt::format("goes with {} {}: {} of {} runs there, {} of {} elsewhere",
                     factor == trends::Factor::gpu ? "GPU kind" : name_of(factor), value, there.failures,
                     there.tries, elsewhere.failures, elsewhere.tries);
}

std::string history_text(const FileHistory& history, size_t most_rows, const Style& style) {
  std::string text;
  for (const auto& explained : history.series) {
    const trends::Series& series = explained.series;
    const std::string title =
        fmt::format("{} [{}]", history.file, configuration_text(series.configuration()));
    text += fmt::format("{}{}\n  {}  {}\n{}{}", text.empty() ? "" : "\n",
                        style.paint(Colour::bold, printable(title)), marks_of(series, style),
                        tally_text(series), streak_text(explained), rows_text(series, most_rows, style));
  }
  if (history.older_series > 0 || !history.associations.empty()) text += "\n";
  if (history.older_series > 0) {
    text += fmt::format("Not shown: {} last run longer ago; see --all, --toolchain and --branch.\n",
                        sys::count_of(history.older_series, "configuration"));
  }
  for (const auto& association : history.associations)
    text += fmt::format("Its failure {}.\n", printable(association_text(association)));
  return text;
}

std::string history_json(const FileHistory& history, size_t most_rows) {
  Json all = Json::array();
  for (const auto& explained : history.series) {
    Json results = Json::array();
    for (const PastResult* result : first(explained.series.results, most_rows)) {
      results.push_back({{"run", result->run},
                         {"started", sys::utc_text(result->started)},
                         {"status", result->status},
                         {"attempts", result->attempts},
                         {"seconds", result->seconds},
                         {"host", result->host},
                         {"commit", result->commit},
                         {"signature", result->signature}});
    }
    all.push_back({{"configuration", explained.series.configuration()},
                   {"runs", explained.series.results.size()},
                   {"failure", streak_json(explained)},
                   {"results", std::move(results)}});
  }
  return codec::dump({{"format", 1},
                      {"file", history.file},
                      {"associations", associations_json(history.associations)},
                      {"older_configurations", history.older_series},
                      {"configurations", std::move(all)}},
                     codec::Layout::indented);
}

std::string flaky_text(const std::vector<trends::FlakyJob>& jobs, size_t most_rows, const Style& style) {
  if (jobs.empty()) return "No job has flaked in these runs.\n";
  std::vector<std::vector<Cell>> rows(1);
  for (const char* title : {"job", "flakes", "runs", "rate", "95% interval", "wasted", "last flake"})
    rows[0].push_back({title, Colour::bold});
  for (const auto& job : first(jobs, most_rows)) {
    const auto [low, high] = job.rate.interval();
    rows.push_back({{label_of(job.job)},
                    {std::to_string(job.rate.failures)},
                    {std::to_string(job.rate.tries)},
                    {percent(job.rate.value())},
                    {fmt::format("{} to {}", percent(low), percent(high))},
                    {sys::duration_text(job.wasted_seconds)},
                    {job.last_run}});
  }
  const std::string grid = table(rows, 1, style);
  const auto lines = sys::lines(grid);
  std::string text = fmt::format("{}\n", lines[0]);
  for (size_t i = 1; i < lines.size(); ++i) {
    text += fmt::format("{}\n", lines[i]);
    for (const auto& association : jobs[i - 1].associations)
      text += fmt::format("  {}\n", style.paint(Colour::yellow, printable(association_text(association))));
  }
  double wasted = 0;
  for (const auto& job : jobs) wasted += job.wasted_seconds;
  return text + fmt::format("\n{} flaked and wasted {}{}.\n", sys::count_of(jobs.size(), "job"),
                            sys::duration_text(wasted),
                            jobs.size() > most_rows ? "; --all lists the rest" : "");
}

Json flaky_document(const std::vector<trends::FlakyJob>& jobs, size_t most_rows) {
  Json list = Json::array();
  for (const auto& job : first(jobs, most_rows)) {
    const auto [low, high] = job.rate.interval();
    Json& json = list.emplace_back(job.job);
    json["flakes"] = job.rate.failures;
    json["runs"] = job.rate.tries;
    json["rate"] = job.rate.value();
    json["interval"] = {low, high};
    json["failed_runs"] = job.failed_runs;
    json["wasted_seconds"] = std::round(job.wasted_seconds * 1000) / 1000;
    json["last_run"] = job.last_run;
    json["associations"] = associations_json(job.associations);
  }
  return {{"format", 1}, {"flaky_jobs", jobs.size()}, {"jobs", std::move(list)}};
}

std::string flaky_json(const std::vector<trends::FlakyJob>& jobs, size_t most_rows) {
  return codec::dump(flaky_document(jobs, most_rows), codec::Layout::indented);
}

}  // namespace report
