#include "report/diff_report.h"

#include <span>

#include "report/json_values.h"
#include "report/wording.h"
#include "sys/clock.h"

namespace report {
namespace {

using codec::Json;
using judge::Change;
using judge::Difference;
using model::name_of;
using sys::printable;
using Differences = std::vector<const Difference*>;

constexpr size_t kChecksPerJob = 5;
constexpr size_t kJobsPerSection = 10;

std::string_view outcome_text(const std::optional<model::Outcome>& outcome) {
  return outcome ? name_of(*outcome) : "none";
}

std::string difference_line(const Difference& one) {
  const char* excuse = one.kind && !one.regression && one.change <= Change::added ? "  (expected)" : "";
  if (!one.check) return printable(fmt::format("{}: {}{}", name_of(*one.kind), one.cause, excuse));
  std::string text =
      fmt::format("{} -> {}  {}", outcome_text(one.before), outcome_text(one.after),
                  one.check->empty() ? "(a check with no name)" : sys::shorten(*one.check, 300));
  if (one.ordinal > 0) text += fmt::format("  #{}", one.ordinal + 1);
  if (one.kind_before) {
    text += fmt::format("  [{} -> {}]", name_of(*one.kind_before), name_of(*one.kind));
  } else if (one.kind && one.kind != model::Kind::wrong) {
    text += fmt::format("  [{}]", name_of(*one.kind));
  }
  if (one.kind && one.kind != model::Kind::timeout && !one.cause.empty() && one.change <= Change::added)
    text += "  => " + sys::shorten(one.cause, 80);
  return printable(text + excuse);
}

std::string section(std::string_view title, Colour colour, const Differences& all, Length length,
                    const Style& style) {
  if (all.empty()) return {};
  std::vector<Differences> jobs;
  for (const Difference* one : all) {
    if (jobs.empty() || jobs.back()[0]->job != one->job) jobs.emplace_back();
    jobs.back().push_back(one);
  }
  const bool whole = length == Length::whole;
  const size_t shown = whole || all[0]->regression ? jobs.size() : std::min(jobs.size(), kJobsPerSection);
  std::string text = fmt::format("\n{}: {} in {}\n", style.paint(colour, title), all.size(),
                                 sys::count_of(jobs.size(), "job"));
  for (const auto& job : std::span(jobs).first(shown)) {
    text += fmt::format("  {}\n", printable(label_of(job[0]->job)));
    const size_t listed = whole ? job.size() : std::min(job.size(), kChecksPerJob);
    for (const Difference* one : std::span(job).first(listed))
      text += fmt::format("    {}\n", difference_line(*one));
    if (listed < job.size()) text += fmt::format("    and {} more\n", job.size() - listed);
  }
  if (shown < jobs.size())
    text += fmt::format("  and {} more; --all lists them\n", sys::count_of(jobs.size() - shown, "job"));
  return text;
}

// What matters most comes last, next to the verdict.
std::string sections(const judge::Diff& diff, Length length, const Style& style) {
  struct Part {
    const char* title;
    Change change;
    bool regression;
  };
  constexpr std::array<Part, 9> kParts = {{{"Changed otherwise", Change::changed, false},
                                           {"Vanished", Change::vanished, false},
                                           {"New", Change::added, false},
                                           {"Fixed", Change::fixed, false},
                                           {"Newly skipped, but no regression", Change::newly_skipped, false},
                                           {"Broken, as expected", Change::broken, false},
                                           {"Newly skipped", Change::newly_skipped, true},
                                           {"New and failing", Change::added, true},
                                           {"Broken", Change::broken, true}}};
  std::string text;
  for (const auto& [title, change, regression] : kParts) {
    Differences part;
    for (const auto& one : diff.differences) {
      if (one.change == change && one.regression == regression) part.push_back(&one);
    }
    const Colour colour = regression ? Colour::red : change == Change::fixed ? Colour::green : Colour::bold;
    text += section(title, colour, part, length, style);
  }
  return text;
}

std::string gaps_text(const judge::Diff& diff, Length length, const Style& style) {
  if (diff.gaps.empty()) return {};
  std::string text = fmt::format("\n{}: {}\n", style.paint(Colour::yellow, "Not compared"),
                                 sys::count_of(diff.gaps.size(), "job"));
  const size_t shown =
      length == Length::whole ? diff.gaps.size() : std::min(diff.gaps.size(), kJobsPerSection);
  for (const auto& [job, reason] : std::span(diff.gaps).first(shown))
    text += printable(fmt::format("  {}  {}", label_of(job), reason)) + "\n";
  if (shown < diff.gaps.size()) text += fmt::format("  and {} more\n", diff.gaps.size() - shown);
  return text;
}

std::string side_line(const char* letter, const std::string& name, const judge::Side& side) {
  const model::Run& run = side.judged->run;
  sys::Strings facts = {"run " + run.id};
  for (const auto& fact : {run.environment.debugger_version, label_of(run, "branch"),
                           label_of(run, "commit").substr(0, 12), run.stopped, sys::join(run.gaps, ", ")}) {
    if (!fact.empty()) facts.push_back(fact);
  }
  return printable(fmt::format("{}  {}: {}", letter, name, sys::join(facts, ", "))) + "\n   " +
         printable(setup_text(run)) + "\n";
}

std::string conclusion(const judge::Diff& diff) {
  if (diff.regressions > 0) return "FAIL: " + sys::count_of(diff.regressions, "regression");
  if (verdict_of(diff) == model::Verdict::pass)
    return fmt::format("PASS: no regression in {}", sys::count_of(diff.compared_jobs, "job"));
  if (!diff.doubt.empty()) return "INCOMPLETE: no regression, but " + diff.doubt;
  if (diff.gaps.empty()) return "INCOMPLETE: the two have no job in common";
  return fmt::format("INCOMPLETE: no regression, but {} not compared",
                     sys::count_of(diff.gaps.size(), "job"));
}

Json side_json(const judge::Side& side) {
  const model::Run& run = side.judged->run;
  return {{"run", run.id},
          {"toolchain", side.toolchain.empty() ? Json() : Json(side.toolchain)},
          {"started", sys::utc_text(run.started)},
          {"notes", run.remarks}};
}

}  // namespace

std::string diff_text(const ComparedRuns& comparison, const judge::Diff& diff, Length length,
                      const Style& style) {
  sys::Strings counts;
  for (const auto change : model::all_of<Change>())
    counts.push_back(
        fmt::format("{} {}", diff.counts[change], sys::replace_all(std::string(name_of(change)), "-", " ")));
  return side_line("A", comparison.before_name, comparison.before) +
         side_line("B", comparison.after_name, comparison.after) + sections(diff, length, style) +
         gaps_text(diff, length, style) +
         fmt::format("\n{}\n{}\n", sys::join(counts, ", "),
                     style.paint(colour_of(verdict_of(diff)), printable(conclusion(diff))));
}

Json diff_document(const ComparedRuns& comparison, const judge::Diff& diff) {
  Json counts = Json::object();
  for (const auto change : model::all_of<Change>())
    counts[std::string(name_of(change))] = diff.counts[change];
  Json gaps = Json::array();
  for (const auto& gap : diff.gaps) gaps.emplace_back(gap.job)["reason"] = gap.reason;
  Json differences = Json::array();
  for (const auto& one : diff.differences) {
    Json& json = differences.emplace_back(one.job);
    json["change"] = name_of(one.change);
    json["regression"] = one.regression;
    json["check"] = or_null(one.check);
    json["ordinal"] = one.ordinal;
    json["before"] = or_null(one.before);
    json["after"] = or_null(one.after);
    json["kind"] = or_null(one.kind);
    json["kind_before"] = or_null(one.kind_before);
    json["cause"] = one.cause;
  }
  Json document = {{"format", 1},
                   {"before", side_json(comparison.before)},
                   {"after", side_json(comparison.after)},
                   {"verdict", verdict_of(diff)},
                   {"regressions", diff.regressions},
                   {"compared_jobs", diff.compared_jobs},
                   {"counts", std::move(counts)},
                   {"not_compared", std::move(gaps)}};
  document["differences"] = std::move(differences);
  return document;
}

std::string diff_json(const ComparedRuns& comparison, const judge::Diff& diff) {
  return codec::dump(diff_document(comparison, diff), codec::Layout::indented);
}

}  // namespace report
