#include "report/triage_report.h"
#include "judge/changes.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "model/subject.h"
#include "report/history_report.h"
#include "report/json_values.h"
#include "report/wording.h"
#include "sys/clock.h"

namespace report {
namespace {

using codec::Json;
using trends::CauseState;
using trends::ExplainedCause;

constexpr size_t kNamesShown = 3;
constexpr size_t kChangesShown = 4;
constexpr size_t kExampleLines = 3;
constexpr size_t kLongestValue = 70;

std::string dated(const trends::DatedRun& run) {
  return fmt::format("run {} ({})", run.id, sys::utc_text(run.started, "%Y-%m-%d %H:%M UTC"));
}

std::string first_few(sys::Strings names, size_t total, std::string_view separator) {
  names.resize(std::min(names.size(), kNamesShown));
  return sys::join(names, separator) +
         (total > names.size() ? fmt::format(" and {} more", total - names.size()) : "");
}

std::string jobs_text(const ExplainedCause& cause) {
  sys::Strings labels;
  for (const auto& job : cause.affected) labels.push_back(label_of(job.key));
  return first_few(std::move(labels), cause.cost.jobs, ", ");
}

sys::Strings configurations_of(const ExplainedCause& cause) {
  sys::Strings texts;
  for (const auto& configuration : cause.configurations) texts.push_back(configuration_text(configuration));
  return texts;
}

sys::Strings changes_text(const ExplainedCause& cause) {
  if (!cause.without) return {"no earlier run is known to have been without it"};
  if (cause.changed.empty()) return {"nothing that is recorded, from run " + cause.without->id};
  const auto value = [](const std::string& text) { return text.empty() ? "(none)" : text; };
  sys::Strings lines;
  for (size_t i = 0; i < std::min(cause.changed.size(), kChangesShown); ++i) {
    const model::Difference one = judge::shortened(cause.changed[i], kLongestValue);
    lines.push_back(fmt::format("{}: {} -> {}", label_of(one), value(one.before), value(one.after)));
  }
  const size_t more = cause.changed.size() - lines.size();
  lines.push_back(
      fmt::format("{}from run {}", more > 0 ? fmt::format("and {} more, ", more) : "", cause.without->id));
  return lines;
}

std::string cause_text(const ExplainedCause& cause, size_t rank, const Style& style) {
  const auto& [present, state] = cause.urgency;
  const Colour colour = !present || state == CauseState::accepted ? Colour::dim
                        : state == CauseState::flaky              ? Colour::yellow
                                                                  : Colour::red;
  const std::string mark = fmt::format("{}{}", present ? "" : "gone, was ", model::name_of(state));
  std::string text = fmt::format("{}. {}  {}\n", rank, style.paint(colour, mark),
                                 style.paint(Colour::bold, sys::printable(cause.signature)));
  const auto row = [&](std::string_view label, const std::string& value) {
    if (!value.empty())
      text += fmt::format("   {} {}\n", style.paint(Colour::dim, fmt::format("{:<8}", label)),
                          sys::printable(value));
  };
  row("cost", fmt::format("{}; {} in {}, which took {}", sys::count_of(cause.cost.jobs, "job"),
                          sys::count_of(cause.cost.failures, "failure"),
                          sys::count_of(cause.cost.runs, "run"), sys::duration_text(cause.cost.seconds)));
  row("jobs", jobs_text(cause));
  row("under", first_few(configurations_of(cause), cause.configurations.size(), "; "));
  row("since", dated(cause.since));
  if (!present || state == CauseState::flaky) row("last", dated(cause.last_seen));
  std::string_view label = "changed";
  for (const auto& line : changes_text(cause)) row(std::exchange(label, ""), line);
  for (const auto& finding : cause.blame) row("blame", finding);
  row("owner", cause.owner);
  row("bug", cause.bug);
  row("reason", cause.reason);
  if (present && state != CauseState::accepted && cause.example)
    text += indented(explanation(*cause.example, kExampleLines), "   ");
  return text;
}

Json cause_json(const ExplainedCause& cause) {
  Json affected = Json::array();
  for (const auto& job : cause.affected) {
    Json& json = affected.emplace_back(job.key);
    json["status"] = job.status;
    json["run"] = job.run.id;
  }
  Json changed = Json::array();
  for (const auto& one : cause.changed)
    changed.push_back(
        {{"what", label_of(one)}, {"before", one.before}, {"after", one.after}, {"scope", one.scope}});
  return {{"signature", cause.signature},
          {"state", model::name_of(cause.urgency.state)},
          {"present", cause.urgency.present},
          {"jobs", cause.cost.jobs},
          {"runs", cause.cost.runs},
          {"failures", cause.cost.failures},
          {"seconds", std::round(cause.cost.seconds * 1000) / 1000},
          {"since", cause.since.id},
          {"since_started", sys::utc_text(cause.since.started)},
          {"last_without", cause.without ? Json(cause.without->id) : Json()},
          {"changed", std::move(changed)},
          {"last_seen", cause.last_seen.id},
          {"last_seen_started", sys::utc_text(cause.last_seen.started)},
          {"blame", cause.blame},
          {"owner", or_null(cause.owner)},
          {"bug", or_null(cause.bug)},
          {"reason", or_null(cause.reason)},
          {"example", cause.example ? or_null(explanation(*cause.example, kExampleLines)) : Json()},
          {"under", configurations_of(cause)},
          {"affected", std::move(affected)}};
}

}  // namespace

std::string triage_text(const trends::Triage& triage, const Style& style) {
  const std::string runs = sys::count_of(triage.runs, "run");
  if (triage.runs == 0) return "No stored run fits. Pull requests count only with --pull-requests.\n";
  const std::string incomplete =
      triage.incomplete_runs == 0 ? ""
                                  : fmt::format("{} did not test all that was asked; see `dejaroc runs`.\n",
                                                sys::count_of(triage.incomplete_runs, "incomplete run"));
  if (triage.total() == 0) return fmt::format("Nothing has failed in {}.\n{}", runs, incomplete);
  sys::Strings counts;
  for (const auto state : model::all_of<CauseState>()) {
    if (triage.present[state] > 0)
      counts.push_back(fmt::format("{} {}", triage.present[state], model::name_of(state)));
  }
  if (triage.gone > 0) counts.push_back(fmt::format("{} gone", triage.gone));
  std::string text = fmt::format("{} in {}: {}\n{}", sys::count_of(triage.total(), "cause"), runs,
                                 sys::join(counts, ", "), incomplete);
  for (size_t i = 0; i < triage.causes.size(); ++i) text += "\n" + cause_text(triage.causes[i], i + 1, style);
  if (const size_t more = triage.total() - triage.causes.size(); more > 0)
    text += fmt::format("\n--all lists the other {}.\n", more);
  return text;
}

Json triage_document(const trends::Triage& triage) {
  Json counts = Json::object();
  for (const auto state : model::all_of<CauseState>()) counts[model::name_of(state)] = triage.present[state];
  counts["gone"] = triage.gone;
  Json causes = Json::array();
  for (const auto& cause : triage.causes) causes.push_back(cause_json(cause));
  return {{"format", 1},
          {"runs", triage.runs},
          {"incomplete_runs", triage.incomplete_runs},
          {"counts", std::move(counts)},
          {"causes", std::move(causes)}};
}

}  // namespace report
