#include "report/github.h"

#include <utility>

#include "report/markdown.h"
#include "report/wording.h"
#include "sys/environment.h"
#include "sys/user_file.h"

namespace report {
namespace {

// GitHub shows ten of a kind for a step; the verdict takes one.
constexpr size_t kMostOfAKind = 9;

std::string escape_message(std::string_view raw) {
  return sys::replace_all(sys::replace_all(sys::shorten(sys::printable_lines(raw), 2000), "%", "%25"), "\n",
                          "%0A");
}

std::string escape_property(std::string_view raw) {
  return sys::replace_all(sys::replace_all(escape_message(raw), ":", "%3A"), ",", "%2C");
}

// `where` holds further properties.
std::string annotation(std::string_view level, std::string_view title, std::string_view message,
                       std::string_view where = {}) {
  return fmt::format("::{} title={}{}::{}\n", level, escape_property(title), where, escape_message(message));
}

// GitHub wants a path in the repository. A suite that was installed in a ROCm tree came from GDB's.
std::string where_of(const model::Settings& settings, const model::JobResult& job) {
  const Place place = place_of(job);
  if (place.line == 0) return {};
  fs::path suite =
      settings.suite.lexically_relative(sys::variable("GITHUB_WORKSPACE").value_or(fs::current_path()));
  if (suite.empty() || *suite.begin() == ".." || suite.native().ends_with("tests/rocgdb/gdb/testsuite"))
    suite = "gdb/testsuite";
  return fmt::format(",file={},line={}", escape_property((suite / place.file).lexically_normal().native()),
                     place.line);
}

std::string message_of(const model::JobResult& job) {
  constexpr size_t kMostLines = 8;
  const model::Failure& failure = *job.leading_failure()->failure;
  sys::Strings parts = {headline(failure), near_miss_of(job), explanation(failure, kMostLines),
                        job_explanation(job, kMostLines)};
  std::erase(parts, "");
  return sys::join(parts, "\n");
}

}  // namespace

std::string annotations(const model::JudgedRun& judged) {
  sys::Strings errors;
  sys::Strings warnings;
  for (const auto& notice : judged.findings.notices)
    warnings.push_back(annotation("warning", "dejaroc", notice));
  for (const auto& problem : judged.findings.problems) {
    const auto gating = std::ranges::find_if(problem.jobs, [](auto* job) { return job->fails_run; });
    if (gating == problem.jobs.end()) continue;
    const std::string others =
        problem.jobs.size() > 1 ? fmt::format(" and {} more", problem.jobs.size() - 1) : "";
    errors.push_back(annotation("error", label_of((*gating)->key()) + others, message_of(**gating),
                                where_of(judged.run.settings, **gating)));
  }
  for (const auto* job : judge::with_status(judged.judgement, model::Status::flaky))
    warnings.push_back(annotation("warning", "Flaky: " + label_of(job->key()), message_of(*job),
                                  where_of(judged.run.settings, *job)));
  for (const auto* job : judged.findings.cut_off)
    errors.push_back(
        annotation("error", label_of(job->key()), job->reason + "\n" + cut_off_text(judged, *job)));
  errors.resize(std::min(errors.size(), kMostOfAKind));
  warnings.resize(std::min(warnings.size(), kMostOfAKind));
  sys::Strings verdict = judged.findings.changes;
  verdict.insert(verdict.begin(), verdict_line(judged.judgement));
  if (judged.judgement.verdict != model::Verdict::pass)
    errors.push_back(annotation("error", "dejaroc", sys::join(verdict, "\n")));
  return sys::join(warnings, "") + sys::join(errors, "");
}

void GithubStep::publish(const model::JudgedRun& judged) {
  if (!is_under_github_actions()) return;
  fence_.reset();
  print_unfenced(stream_, annotations(judged));
  try {
    if (const auto summary = sys::variable("GITHUB_STEP_SUMMARY"))
      sys::UserStream(*summary, sys::UserStream::Start::at_end).write(markdown_report(judged));
  } catch (const sys::Error& error) {
    // In a container the file may not be mounted; that is no reason to change the verdict.
    print_unfenced(stream_, annotation("warning", "dejaroc", error.what()));
  }
}

}  // namespace report
