#include "xfail/list_report.h"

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

bool differ_only_in_checks(const Expectation& one, const Expectation& other) {
  if (one.file != other.file || one.checks.empty() || other.checks.empty()) return false;
  Expectation same = one;
  same.checks = other.checks;
  return same == other;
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
  std::vector<Expectation> added = step.added;
  std::string text;
  for (const auto& old : step.removed) {
    const auto now =
        std::ranges::find_if(added, [&](auto& entry) { return differ_only_in_checks(old, entry); });
    if (now == added.end()) {
      text += entries_text({old}, "- ", style);
      continue;
    }
    text += heading_of(*now, "~ ", style) + check_lines(without(old.checks, now->checks), "-") +
            check_lines(without(now->checks, old.checks), "+");
    added.erase(now);
  }
  return text + entries_text(added, "+ ", style);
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

std::string unused_text(const std::vector<UnusedEntry>& unused, const report::Style& style) {
  std::string text;
  for (const auto& [entry, checks] : unused) {
    text += checks.empty() ? entries_text({entry}, "- ", style)
                           : heading_of(entry, "~ ", style) + check_lines(checks, "-");
  }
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

std::string unused_json(const std::vector<UnusedEntry>& unused, size_t undecided, bool written) {
  Json array = Json::array();
  for (const auto& [entry, checks] : unused)
    array.push_back({{"entry", entries_json({entry})[0]}, {"whole", checks.empty()}, {"checks", checks}});
  return document({{"unused", array}, {"undecided", undecided}, {"written", written}});
}

}  // namespace xfail
