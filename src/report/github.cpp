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

std::string annotation(std::string_view level, std::string_view title, std::string_view message) {
  const std::string property =
      sys::replace_all(sys::replace_all(escape_message(title), ":", "%3A"), ",", "%2C");
  return fmt::format("::{} title={}::{}\n", level, property, escape_message(message));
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
    const model::Failure& failure = *(*gating)->leading_failure()->failure;
    const std::string near = near_miss_of(**gating);
    const std::string others =
        problem.jobs.size() > 1 ? fmt::format(" and {} more", problem.jobs.size() - 1) : "";
    errors.push_back(
        annotation("error", label_of((*gating)->key()) + others,
                   headline(failure) + "\n" + (near.empty() ? "" : near + "\n") + explanation(failure)));
  }
  for (const auto* job : judge::with_status(judged.judgement, model::Status::flaky))
    warnings.push_back(
        annotation("warning", "Flaky: " + label_of(job->key()), headline(*job->leading_failure()->failure)));
  errors.resize(std::min(errors.size(), kMostOfAKind));
  warnings.resize(std::min(warnings.size(), kMostOfAKind));
  if (judged.judgement.verdict != model::Verdict::pass)
    errors.push_back(annotation("error", "dejaroc", verdict_line(judged.judgement)));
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
