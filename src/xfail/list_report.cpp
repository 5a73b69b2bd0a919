#include "xfail/list_report.h"

#include <set>
#include <span>

#include "codec/expectation_text.h"
#include "codec/model_json.h"
#include "sys/clock.h"
#include "xfail/list_edits.h"

namespace xfail {
namespace {

using codec::Json;
using model::Expectation;
using sys::printable;

constexpr int kFormat = 1;

std::string conditions_of(const Expectation& entry) {
  const Json when = entry.when;
  sys::Strings parts;
  for (const auto& member : when.items()) {
    if (member.value().is_string()) parts.push_back(member.key() + " " + member.value().get<std::string>());
  }
  for (const auto& [key, value] : entry.when.labels) parts.push_back(fmt::format("label {}={}", key, value));
  return parts.empty() ? "" : fmt::format(" [{}]", sys::join(parts, ", "));
}

std::string claim_of(const Expectation& entry) {
  if (entry.expect == model::Expect::skip) return "is not run";
  if (entry.expect == model::Expect::unsupported) return "may be skipped";
  sys::Strings kinds;
  for (const auto kind : entry.kinds) kinds.emplace_back(name_of(kind));
  return fmt::format("{}: {}", entry.expect == model::Expect::flaky ? "may fail" : "fails",
                     kinds.size() == model::kCountOf<model::Kind> ? "any kind" : sys::join(kinds, ", "));
}

std::string heading_of(const Expectation& entry, std::string_view mark, const report::Style& style) {
  const report::Colour colour = mark == "+ "   ? report::Colour::green
                                : mark == "- " ? report::Colour::red
                                               : report::Colour::bold;
  return fmt::format("{}{}  {}{}  {}\n", mark, style.paint(report::Colour::dim, codec::id_of(entry)),
                     style.paint(colour, printable(entry.file)), printable(conditions_of(entry)),
                     claim_of(entry));
}

std::string check_lines(const sys::Strings& checks, std::string_view mark) {
  std::string text;
  for (const auto& check : checks)
    text += fmt::format("  {:2}check    {}\n", mark, check.empty() ? "(one with no name)" : printable(check));
  return text;
}

sys::Strings without(const sys::Strings& checks, const sys::Strings& others) {
  sys::Strings rest;
  std::set_difference(checks.begin(), checks.end(), others.begin(), others.end(), std::back_inserter(rest));
  return rest;
}

Json entries_json(const std::vector<Expectation>& entries) {
  Json array = Json::array();
  for (const auto& entry : entries) {
    Json& json = array.emplace_back(Json{{"id", codec::id_of(entry)}});
    json.update(Json(entry));
    json["kinds"] = entry.kinds;
    json["expect"] = entry.expect;
  }
  return array;
}

Json part_json(const EntryPart& part) {
  return {{"entry", entries_json({part.entry})[0]}, {"whole", part.checks.empty()}, {"checks", part.checks}};
}

Json step_json(const model::ListVersion& step) {
  return {{"name", step.name},
          {"version", step.version},
          {"time", sys::utc_text(step.time)},
          {"author", step.author},
          {"reason", step.reason},
          {"entries", step.entries},
          {"removed", entries_json(step.removed)},
          {"added", entries_json(step.added)}};
}

std::string document(const Json& members) {
  Json json = {{"format", kFormat}};
  json.update(members);
  return codec::dump(std::move(json), codec::Layout::indented);
}

}  // namespace

std::string entries_text(const std::vector<Expectation>& entries, std::string_view mark,
                         const report::Style& style) {
  std::string text;
  for (const auto& entry : entries) {
    text += heading_of(entry, mark, style) + check_lines(entry.checks, "");
    const bool expired =
        !entry.expires.empty() && entry.expires < sys::utc_text(sys::wall_time(), "%Y-%m-%d");
    for (const auto& [key, value] : {std::pair{"pattern", entry.pattern},
                                     {"cause", entry.cause},
                                     {"reason", entry.reason},
                                     {"bug", entry.bug},
                                     {"owner", entry.owner},
                                     {expired ? "expired" : "expires", entry.expires}}) {
      if (!value.empty()) text += fmt::format("    {:8} {}\n", key, printable(value));
    }
  }
  return text;
}

std::string change_text(const model::ListVersion& step, const report::Style& style) {
  const auto twins = twins_among(step.added, step.removed);
  std::string text;
  for (size_t i = 0; i < twins.size(); ++i) {
    const Expectation& old = step.removed[i];
    const Expectation* now = twins[i];
    text += now == nullptr
                ? entries_text({old}, "- ", style)
                : heading_of(*now, "~ ", style) + check_lines(without(old.checks, now->checks), "-") +
                      check_lines(without(now->checks, old.checks), "+");
  }
  const std::set shown(twins.begin(), twins.end());
  for (const auto& entry : step.added) {
    if (!shown.contains(&entry)) text += entries_text({entry}, "+ ", style);
  }
  return text;
}

std::string log_text(const std::vector<model::ListVersion>& steps, const report::Style& style) {
  sys::Strings blocks;
  for (const auto& step : steps) {
    blocks.push_back(fmt::format("{}  {}  {}: {}\n{}", style.paint(report::Colour::yellow, step.version),
                                 sys::utc_text(step.time, "%Y-%m-%d %H:%M UTC"), printable(step.author),
                                 printable(step.reason), change_text(step, style)));
  }
  return sys::join(blocks, "\n");
}

std::string unused_text(const std::vector<EntryPart>& unused, const report::Style& style) {
  std::string text;
  for (const auto& [entry, checks] : unused) {
    text += checks.empty() ? entries_text({entry}, "- ", style)
                           : heading_of(entry, "~ ", style) + check_lines(checks, "-");
  }
  return text;
}

std::string waiting_text(const std::vector<Waiting>& waiting, int runs, const report::Style& style) {
  constexpr size_t kMostEntries = 20;
  constexpr size_t kMostChecks = 5;
  if (waiting.empty()) return {};
  std::string text = fmt::format("Too early to tell for these, which must match nothing in {} (--runs N):\n",
                                 sys::count_of(runs, "run"));
  for (const auto& [part, quiet] : std::span(waiting).first(std::min(waiting.size(), kMostEntries))) {
    const size_t shown = std::min(part.checks.size(), kMostChecks);
    text += heading_of(part.entry, "  ", style) +
            check_lines({part.checks.begin(), part.checks.begin() + static_cast<ptrdiff_t>(shown)}, "");
    if (shown < part.checks.size()) text += fmt::format("    and {} more\n", part.checks.size() - shown);
    text += quiet == 0 ? "    it has applied in no stored run that tested its file\n"
                       : fmt::format("    matched nothing in the last {}, and needs {} more\n",
                                     sys::count_of(quiet, "run"), runs - quiet);
  }
  if (waiting.size() > kMostEntries)
    text += fmt::format("  and {} more, which --format json lists\n", waiting.size() - kMostEntries);
  return text;
}

std::string list_json(const model::ExpectationList& list) {
  return document({{"name", list.name}, {"version", list.version}, {"entries", entries_json(list.entries)}});
}

std::string change_json(const model::ListVersion& step, bool written, const model::Judgement* after) {
  Json json = step_json(step);
  json["written"] = written;
  if (after != nullptr) json.update(Json{{"verdict", after->verdict}, {"reasons", after->reasons}});
  return document(json);
}

std::string log_json(const std::vector<model::ListVersion>& steps) {
  Json versions = Json::array();
  for (const auto& step : steps) versions.push_back(step_json(step));
  return document({{"versions", versions}});
}

std::string survey_json(const UsageSurvey& survey, const sys::Strings& missing_files, bool written) {
  Json unused = Json::array();
  for (const auto& part : survey.unused()) unused.push_back(part_json(part));
  Json waiting = Json::array();
  for (const auto& [part, quiet] : survey.waiting())
    waiting.emplace_back(part_json(part))["quiet_runs"] = quiet;
  return document({{"unused", unused},
                   {"undecided", survey.undecided()},
                   {"waiting", waiting},
                   {"missing_files", missing_files},
                   {"written", written}});
}

}  // namespace xfail
