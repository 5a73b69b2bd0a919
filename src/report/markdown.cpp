#include "report/markdown.h"

#include <re2/re2.h>

#include "report/console.h"
#include "report/output.h"
#include "report/wording.h"

namespace report {
namespace {

using model::Status;

constexpr size_t kMostProblems = 50;
constexpr size_t kMostItems = 50;
constexpr size_t kJobsPerProblem = 10;
constexpr size_t kMostLines = 12;

// As character references, no punctuation can start markup or a link. GitHub finds mail addresses, mentions,
// issue numbers and emoji after it has decoded those, so there an empty comment splits the text.
std::string inert(std::string_view raw) {
  static const RE2 reference(R"(&#64;|&#35;|\b[Gg][Hh]-)");
  static const RE2 emoji(R"((:(?:[a-z0-9+-]|&#95;)+):)");
  static const RE2 bare_link(R"((?i)(www)\.)");
  const std::string line = sys::printable(sys::shorten(raw, 400));
  // At its start, more punctuation would begin a list or a rule.
  const size_t start = line.find_first_not_of("0123456789 ");
  std::string text;
  for (size_t at = 0; at < line.size(); ++at) {
    const std::string_view c(&line[at], 1);
    const bool is_markup = sys::contains("\\`*_[]<>&|~#$@!", c) || (at == start && sys::contains("-+.)", c));
    text += is_markup ? fmt::format("&#{};", static_cast<int>(c[0])) : std::string(c);
  }
  RE2::GlobalReplace(&text, bare_link, R"(\1&#46;)");
  RE2::GlobalReplace(&text, reference, R"(\0<!-- -->)");
  while (RE2::Replace(&text, emoji, R"(\1<!-- -->:)")) {
  }
  return sys::replace_all(text, "://", "&#58;//");
}

// Inside <pre> only HTML counts, and a blank line does not end it.
std::string preformatted(std::string_view raw) {
  if (raw.empty()) return {};
  std::string text = sys::shorten(sys::printable_lines(raw), 2500);
  for (const auto& [from, to] : {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})
    text = sys::replace_all(text, from, to);
  return without_commands(fmt::format("<pre>{}</pre>\n\n", text));
}

std::string list_of(std::string_view title, const sys::Strings& items) {
  if (items.empty()) return {};
  std::string text = fmt::format("### {}\n\n", title);
  for (size_t i = 0; i < std::min(items.size(), kMostItems); ++i)
    text += fmt::format("- {}\n", inert(items[i]));
  if (items.size() > kMostItems) text += fmt::format("- and {} more\n", items.size() - kMostItems);
  return text + "\n";
}

std::string toolchain_table(const model::Judgement& judgement) {
  const auto rows = toolchain_rows(judgement);
  std::string text;
  for (const auto& row : rows) {
    for (const auto& cell : row) text += fmt::format("| {} ", inert(cell.text));
    text += "|\n";
    if (&row != rows.data()) continue;
    for (size_t i = 0; i < row.size(); ++i) text += i < 2 ? "|---" : "|--:";
    text += "|\n";
  }
  return text + "\n";
}

std::string problem_text(const model::JudgedRun& judged, const model::Problem& problem) {
  std::string text = fmt::format("#### {}\n\n", inert(problem.signature));
  for (const auto& finding : blame_for(judged.run, problem.signature))
    text += fmt::format("Blame: {}\n\n", inert(finding));
  for (size_t i = 0; i < std::min(problem.jobs.size(), kJobsPerProblem); ++i) {
    const model::JobResult& job = *problem.jobs[i];
    text += fmt::format("- {}: {}{}\n", inert(label_of(job.key())),
                        inert(sys::shorten(headline(*job.leading_failure()->failure), 120)),
                        job.fails_run ? "" : " (also in the baseline)");
    if (i > 0 && !job.racy.empty()) text += fmt::format("  - racy: {}\n", inert(sys::join(job.racy, "; ")));
    if (const std::string near = near_miss_of(job); !near.empty())
      text += fmt::format("  - {}\n", inert(near));
  }
  if (problem.jobs.size() > kJobsPerProblem)
    text += fmt::format("- and {} more\n", problem.jobs.size() - kJobsPerProblem);
  text += "\n";
  const model::JobResult& first = *problem.jobs[0];
  return text + preformatted(explanation(*first.leading_failure()->failure, kMostLines)) +
         preformatted(job_explanation(first, kMostLines)) + preformatted(repro_command(judged, first.key()));
}

}  // namespace

std::string markdown_report(const model::JudgedRun& judged) {
  const model::Judgement& judgement = judged.judgement;
  std::string text = fmt::format("## {}\n\n", inert(verdict_line(judgement)));
  for (const auto& change : judged.findings.changes) text += inert(change) + "\n\n";
  if (!judged.findings.against_baseline.empty()) text += inert(judged.findings.against_baseline) + "\n\n";
  text += toolchain_table(judgement);
  text += list_of("Notes", judged.findings.notices);
  const auto& problems = judged.findings.problems;
  if (!problems.empty()) text += "### Failed\n\n";
  for (size_t i = 0; i < std::min(problems.size(), kMostProblems); ++i)
    text += problem_text(judged, problems[i]);
  if (problems.size() > kMostProblems)
    text += fmt::format("And {} more, in report.json.\n\n", problems.size() - kMostProblems);

  std::map<std::string, sys::Strings> lists;
  for (const auto& job : judgement.jobs) {
    if (job.status == Status::fixed) lists["Fixed"].push_back(label_of(job.key()));
    if (job.status == Status::flaky) {
      lists["Flaky"].push_back(
          fmt::format("{}: {}", label_of(job.key()), headline(*job.leading_failure()->failure)));
    }
  }
  for (const auto& [title, status] : {std::pair{"Not run", Status::not_run}, {"Skipped", Status::skipped}}) {
    for (const auto& [reason, jobs] : judged.findings.by_reason(status)) {
      const std::string where = sys::replace_all(job_explanation(*jobs[0], 1), "\n  | ", ": ");
      lists[title].push_back(fmt::format("{}: {}{}", sys::count_of(jobs.size(), "job"), reason,
                                         where.empty() ? "" : " (" + where + ")"));
    }
  }
  for (const auto* job : judged.findings.cut_off)
    lists["Cut off"].push_back(
        fmt::format("{}: {}", label_of(job->key()), sys::replace_all(cut_off_text(judged, *job), "\n", " ")));
  for (const auto& [title, items] : lists) text += list_of(title, items);
  return text +
         fmt::format("Run {}, {}.\n", inert(judged.run.id), sys::duration_text(seconds_of(judged.run)));
}

}  // namespace report
