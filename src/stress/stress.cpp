#include "stress/stress.h"

#include <thread>

#include "judge/job_judge.h"
#include "judge/masks.h"
#include "judge/transcripts.h"
#include "live/experiment.h"
#include "runner/scratch.h"
#include "stress/keeping.h"
#include "sys/machine.h"
#include "sys/signals.h"

namespace stress {
namespace {

// Each spins until it is destroyed.
std::vector<std::jthread> cpu_load() {
  std::vector<std::jthread> threads(sys::usable_cpus());
  for (auto& thread : threads) {
    thread = std::jthread([](const std::stop_token& token) {
      while (!token.stop_requested()) {
      }
    });
  }
  return threads;
}

model::CheckType check_type_of(Mode mode) {
  if (mode == Mode::read1) return model::CheckType::read1;
  return mode == Mode::readmore ? model::CheckType::readmore : model::CheckType::check;
}

model::Transcript transcript_of(const Try& one, const fs::path& work) {
  if (one.attempt == nullptr || one.attempt->transcript.empty()) return {};
  return model::transcript_in(
      sys::read_if_there(directory_of(one.mode, work) / model::transcript_name(one.attempt->transcript)));
}

const model::Exchange* exchange_of(const model::Transcript& transcript,
                                   const std::optional<model::Check>& check) {
  if (!check) return nullptr;
  const std::string result = fmt::format("{}: {}", name_of(check->outcome), judge::masked(check->name));
  const auto found = std::ranges::find_if(transcript.exchanges,
                                          [&](const auto& one) { return sys::has(one.results, result); });
  return found == transcript.exchanges.end() ? nullptr : &*found;
}

model::Failure exchange_for(const Finding& finding, const fs::path& work) {
  const model::Transcript bad = transcript_of(finding.bad, work);
  const model::Transcript good = transcript_of(finding.good, work);
  model::Failure exchange;
  if (finding.failure != nullptr) {
    model::Attempt attempt = *finding.bad.attempt;
    judge::add_last_good(attempt, bad, good, {});
    exchange = attempt.failures.at(finding.failure - finding.bad.attempt->failures.data());
  } else if (const model::Exchange* one = exchange_of(bad, finding.bad_check)) {
    exchange = {.command = one->command, .detail = one->reply};
  }
  const model::Exchange* other = exchange_of(good, finding.good_check);
  if (other != nullptr && !exchange.last_good && !exchange.command.empty())
    exchange.last_good = {.text = other->reply};
  return exchange;
}

void add_findings(const model::Job& job, const std::vector<Try>& tries, const fs::path& work,
                  Result& result) {
  size_t checks = 0;
  for (const Try& one : tries)
    checks = std::max(checks, tested_something(*one.attempt) ? one.attempt->checks.size() : 0);
  result.checks += checks;
  const std::vector<Finding> findings = findings_in(tries);
  for (const Finding& finding : findings) result.findings.push_back({finding, exchange_for(finding, work)});
  if (checks > 0 || !findings.empty()) return;
  const model::Run unexcused;
  std::vector<const model::Attempt*> first;
  if (!tries.empty()) first.push_back(tries[0].attempt);
  result.untested.emplace_back(job.key, judge::JobJudge(unexcused).judge(job, first).reason);
}

}  // namespace

Result stress(const Plan& plan, const live::ExecutionOptions& execution, const Observer& observer) {
  const runner::ClaimedDirectory work(runner::scratch_parent(execution.scratch), "stress");
  Result result;
  TriesByJob tries;
  for (const Mode mode : plan.modes) {
    if (sys::stop_requested()) break;
    model::Run& run = result.runs[mode] = plan.run;
    run.settings.check_type = check_type_of(mode);
    const auto load = mode == Mode::load ? cpu_load() : std::vector<std::jthread>();
    live::experiment(run, plan.tries, execution, directory_of(mode, work.path()), observer.listener);
    for (const auto& attempt : run.attempts) {
      if (attempt.standing == model::Standing::counts) tries[attempt.job].push_back({mode, &attempt});
    }
    observer.mode_ended(mode, run);
  }
  for (const auto& job : plan.run.plan) {
    add_findings(job, tries[job.key], work.path(), result);
    if (job.left_out.empty() && tries[job.key].size() < plan.tries * plan.modes.size())
      result.is_whole = false;
  }
  keep_findings(result, tries, work.path(), execution);
  return result;
}

}  // namespace stress
