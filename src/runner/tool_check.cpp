#include "runner/tool_check.h"

#include <future>

#include "judge/skips.h"
#include "judge/verdict.h"

namespace runner {
namespace {

// Stands for the file in the path of the check's log.
constexpr const char* kName = "tool-check";
// As harness/dejagnu/tool_check.exp calls it.
constexpr std::string_view kLastCheck = "the tools work";

// Empty if the tools work. The job only lends its toolchain, its board and a file for runtest to find.
std::string complaint_about(const RunContext& context, const model::JobResult& result) {
  model::Job job{result.key()};
  if (result.job->gpu == model::GpuNeed::throughout) job.key.board = "unix";
  const Assignment assignment{.job = &job, .timeout = context.settings.timeout, .checks_tools = true};
  const OnActivity ignored = [](Activity) {};
  std::unique_ptr<AttemptTask> task;
  // One hiccup here must not cost the whole run.
  for (int tries = 0; tries < 2; ++tries) {
    task = run_process(context, assignment, ignored);
    const auto is_last = [](const model::Check& check) {
      return check.outcome == model::Outcome::pass && check.name.ends_with(kLastCheck);
    };
    if (std::ranges::any_of(task->attempt().checks, is_last)) return {};
    if (context.stopping()) return "the run was stopped first";
  }
  task->attempt().job.file = kName;
  const model::Attempt attempt = task->keep().attempt;
  const std::string cause = attempt.failures.empty()            ? "it was skipped"
                            : attempt.failures[0].cause.empty() ? attempt.failures[0].check.value_or("")
                                                                : attempt.failures[0].cause;
  return fmt::format("{} (see {})", cause, log_of(attempt));
}

bool took_a_tools_word(const model::JobResult& job) {
  return job.deciding != nullptr && !job.reused() && job.status != model::Status::failed &&
         (job.deciding->probed || !judge::skips_in(*job.deciding).empty());
}

}  // namespace

std::vector<model::BrokenTools> check_tools(const RunContext& context, const model::Run& run, int workers) {
  if (!context.driver.probes()) return {};
  const model::Judgement judgement = judge::judge(run);
  std::map<std::pair<std::string, std::string>, model::JobResults> trusting;
  for (const auto& job : judgement.jobs) {
    if (took_a_tools_word(job)) trusting[{job.key().toolchain, job.key().board}].push_back(&job);
  }

  std::vector<std::pair<const model::JobResults*, std::future<std::string>>> checks;
  for (const auto& [tools, jobs] : trusting) {
    const auto when =
        std::ssize(checks) < workers && workers > 1 ? std::launch::async : std::launch::deferred;
    checks.emplace_back(&jobs, std::async(when, complaint_about, std::cref(context), std::cref(*jobs[0])));
  }
  std::vector<model::BrokenTools> broken;
  for (auto& [jobs, check] : checks) {
    std::string cause = check.get();
    if (cause.empty()) continue;
    broken.push_back({jobs->front()->key().toolchain, std::move(cause)});
    for (const auto* job : *jobs) {
      for (const auto* attempt : job->attempts)
        broken.back().spoiled.emplace_back(job->key(), attempt->number);
    }
  }
  return broken;
}

}  // namespace runner
