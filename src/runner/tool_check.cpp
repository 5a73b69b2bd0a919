#include "runner/tool_check.h"

#include <future>

#include "dejagnu/gpu_use.h"
#include "judge/skips.h"
#include "judge/verdict.h"

namespace runner {
namespace {

// Stands for the file in the path of the check's log.
constexpr const char* kName = "tool-check";
// Limits that suit the user's tests may be too tight for a first start, or far too long for this.
constexpr int kUsualTimeout = 10;
constexpr int kShortestLimit = 20;
constexpr int kLongestLimit = 120;

// A job for each toolchain and board, with the languages to try there.
struct Sample {
  const model::Job* job = nullptr;
  sys::Strings languages = {"c"};
};
using Samples = std::map<std::pair<std::string, std::string>, Sample>;

Sample& add_sample(Samples& samples, const model::Job& job) {
  return samples.try_emplace({job.key.toolchain, job.key.board}, Sample{&job}).first->second;
}

std::string tools_of(const model::Job& job) {
  return job.key.board == "unix" ? job.key.toolchain
                                 : fmt::format("{} on {}", job.key.toolchain, job.key.board);
}

bool can_try_here(const model::Settings& settings, const model::Job& job) {
  const std::string_view board = sys::split(job.key.board, '/')[0];
  return settings.launcher.empty() &&
         (board == "unix" || sys::glob_matches("native-*gdbserver", std::string(board)));
}

std::vector<std::pair<const model::Job*, ToolFault>> faults_of(const RunContext& context,
                                                               const Samples& samples, int workers) {
  std::vector<std::pair<const model::Job*, std::future<std::optional<ToolFault>>>> tries;
  for (const auto& [tools, sample] : samples) {
    const auto when = workers > 1 && std::ssize(tries) < workers ? std::launch::async : std::launch::deferred;
    tries.emplace_back(sample.job, std::async(when, try_tools, std::cref(context), std::cref(*sample.job),
                                              sample.languages));
  }
  std::vector<std::pair<const model::Job*, ToolFault>> faults;
  for (auto& [job, result] : tries) {
    if (auto fault = result.get()) faults.emplace_back(job, std::move(*fault));
  }
  return faults;
}

}  // namespace

std::optional<ToolFault> try_tools(const RunContext& context, const model::Job& job,
                                   const sys::Strings& languages) {
  const model::Settings& settings = context.settings;
  model::Job host_job{job.key};
  if (dejagnu::is_gpu_board(job.key.board)) host_job.key.board = "unix";
  const Assignment assignment{.job = &host_job,
                              .timeout = settings.timeout > kUsualTimeout ? settings.timeout : 0,
                              .file_timeout = settings.launcher.empty()
                                                  ? std::clamp(settings.file_timeout, kShortestLimit,
                                                               std::max(kLongestLimit, 4 * settings.timeout))
                                                  : settings.file_timeout,
                              .tool_check = languages};
  const OnActivity ignored = [](Activity) {};
  auto task = run_process(context, assignment, ignored);
  // One hiccup here must not cost the whole run.
  if (shows_tool_fault(task->attempt()) && !context.stopping())
    task = run_process(context, assignment, ignored);
  if (!shows_tool_fault(task->attempt())) {
    task->share_probes();
    return std::nullopt;
  }
  if (context.stopping()) return ToolFault{.cause = "the run was stopped first"};
  task->attempt().job.file = kName;
  const model::Attempt attempt = task->keep().attempt;
  return tool_fault_in(attempt, sys::read_if_there(context.run_directory / log_of(attempt)), settings,
                       context.variables, context.scratch_root);
}

void require_working_tools(const RunContext& context, const std::vector<const model::Job*>& jobs,
                           int workers) {
  Samples samples;
  for (const model::Job* job : jobs) {
    if (context.driver.probes() && can_try_here(context.settings, *job)) add_sample(samples, *job);
  }
  const auto faults = faults_of(context, samples, workers);
  if (faults.empty() || context.stopping()) return;
  const auto& [job, fault] = faults.front();
  sys::fail<SetUpError>("no test can work under {}: {}\n  Cure: {}\n  Log: {}", tools_of(*job), fault.cause,
                        fault.cure, context.run_directory / fault.log);
}

ToolsAtTheEnd check_tools_at_the_end(const RunContext& context, const model::Run& run, int workers) {
  if (!context.driver.probes()) return {};
  const model::Judgement judgement = judge::judge(run);
  Samples samples;
  for (const auto& job : judgement.jobs) {
    const bool unexplained =
        job.fails_run && !can_try_here(run.settings, *job.job) && run.origin != model::Origin::repro;
    if (unexplained) add_sample(samples, *job.job);
    if (!judge::took_a_tools_word(job)) continue;
    sys::Strings& languages = add_sample(samples, *job.job).languages;
    for (const char* language : {"c++", "f90"}) {
      if (sys::has(job.deciding->failed_probes, language) && !sys::has(languages, language))
        languages.emplace_back(language);
    }
  }

  ToolsAtTheEnd found;
  for (const auto& [sample, fault] : faults_of(context, samples, workers)) {
    const std::string cause =
        fault.log.empty() ? fault.cause : fmt::format("{} (see {})", fault.cause, fault.log);
    model::BrokenTools broken{sample->key.toolchain, cause};
    for (const auto& job : judgement.jobs) {
      if (tools_of(*job.job) != tools_of(*sample) || !judge::took_a_tools_word(job)) continue;
      for (const auto* attempt : job.attempts) broken.spoiled.emplace_back(job.key(), attempt->number);
    }
    if (!broken.spoiled.empty()) {
      found.broken.push_back(std::move(broken));
    } else if (!context.stopping()) {
      found.remarks.push_back(
          fmt::format("Even a trivial test fails under {}, which may explain the failures: {}. Cure: {}.",
                      tools_of(*sample), cause, fault.cure));
    }
  }
  return found;
}

}  // namespace runner
