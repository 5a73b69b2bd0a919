#include "report/markdown.h"

#include "report/console.h"
#include "report/wording.h"

namespace report {
namespace {

using model::Status;

constexpr size_t kMostProblems = 50;
constexpr size_t kMostItems = 50;
constexpr size_t kJobsPerProblem = 10;

// As character references, no punctuation can start markup, a link or a mention.
std::string inert(std::string_view raw) {
  std::string text;
  for (const char c : sys::printable(sys::shorten(raw, 400))) {
    text += sys::contains("\\`*_[]<>&|~#$@!", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c))
                                                       : std::string(1, c);
  }
  return sys::replace_all(text, "://", "&#58;//");
}

// Inside <pre> only HTML counts, and a blank line does not end it.
std::string preformatted(std::string_view raw) {
  std::string text = sys::shorten(sys::printable_lines(raw), 1500);
  for (const auto& [from, to] : {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})
    text = sys::replace_all(text, from, to);
  return fmt::format("<pre>{}</pre>\n\n", text);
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
  for (size_t i = 0; i < std::min(problem.jobs.size(), kJobsPerProblem); ++i) {
    const model::JobResult& job = *problem.jobs[i];
    text += fmt::format("- {}: {}{}\n", inert(label_of(job.key())),
                        inert(sys::shorten(headline(*job.leading_failure()->failure), 120)),
                        job.fails_run ? "" : " (also in the baseline)");
  }
  if (problem.jobs.size() > kJobsPerProblem)
    text += fmt::format("- and {} more\n", problem.jobs.size() - kJobsPerProblem);
  text += "\n";
  const std::string why = explanation(*problem.jobs[0]->leading_failure()->failure);
  if (!why.empty()) text += preformatted(why);
  const std::string repro = repro_command(judged, problem.jobs[0]->key());
  return repro.empty() ? text : text + preformatted(repro);
}

}  // namespace

std::string markdown_report(const model::JudgedRun& judged) {
  const model::Judgement& judgement = judged.judgement;
  std::string text = fmt::format("## {}\n\n{}", inert(verdict_line(judgement)), toolchain_table(judgement));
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
      lists[title].push_back(fmt::format("{}: {}", sys::count_of(jobs.size(), "job"), reason));
    }
  }
  for (const auto& [title, items] : lists) text += list_of(title, items);
  return text +
         fmt::format("Run {}, {}.\n", inert(judged.run.id), sys::duration_text(seconds_of(judged.run)));
}

}  // namespace report
