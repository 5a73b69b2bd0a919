#include "blame/laboratory.h"

#include <future>

#include "dejagnu/suite.h"
#include "judge/comparison.h"
#include "live/execute_run.h"
#include "live/experiment.h"
#include "report/wording.h"
#include "runner/plan.h"
#include "runner/scratch.h"
#include "sys/clock.h"
#include "sys/signals.h"

namespace blame {
namespace {

void add_unclear(Count& count, int tries, std::string_view why) {
  count.unclear += tries;
  if (tries > 0 && count.remark.empty()) count.remark = sys::shorten(sys::first_line(why), 200);
}

}  // namespace

Laboratory::Laboratory(const Sides& sides, const model::Run& bad, model::JobResults jobs,
                       live::ExecutionOptions execution, OnTrial on_trial)
    : sides_(sides),
      bad_(bad),
      jobs_(std::move(jobs)),
      execution_(std::move(execution)),
      on_trial_(std::move(on_trial)) {}

model::Trial Laboratory::trial_of(Parts mix, size_t job, const Count& count) const {
  return {jobs_.at(job)->key(), names_in(mix), count.failed, count.passed, count.unclear, count.remark};
}

void Laboratory::carry_out(const std::vector<Request>& requests, Counts& counts) const {
  const auto workers = static_cast<size_t>(live::workers_of(execution_));
  for (size_t first = 0; first < requests.size(); first += workers) {
    const size_t together = std::min(workers, requests.size() - first);
    std::vector<std::future<Counts>> running;
    for (const Request& request : std::span(requests).subspan(first, together)) {
      running.push_back(std::async(std::launch::async,
                                   [&] { return carry_out(request, static_cast<int>(workers / together)); }));
    }
    for (auto& one : running) {
      for (const auto& [key, more] : one.get()) {
        Count& count = counts[key];
        count.failed += more.failed;
        count.passed += more.passed;
        add_unclear(count, more.unclear, more.remark);
        on_trial_(trial_of(key.first, key.second, more));
      }
    }
  }
}

Counts Laboratory::carry_out(const Request& request, int workers) const {
  Counts counts;
  std::string obstacle = "the time ran out";
  try {
    const auto stop = live::stop_time(execution_.deadline);
    if (sys::stop_requested() || (stop && sys::steady_time() >= *stop)) sys::fail("{}", obstacle);
    // The path of the mix's libraries is in the environment of each build, and so in its key.
    const runner::ClaimedDirectory directory(runner::scratch_parent(execution_.scratch),
                                             fmt::format("mix {}", request.mix));
    model::Run run = sides_.mix(request.mix, directory.path());
    run.expectations = {{.name = "run " + bad_.id}};
    std::map<model::JobKey, size_t> places;
    for (const size_t job : request.jobs) {
      const model::JobKey& key = jobs_.at(job)->key();
      if (!fs::exists(run.settings.suite / key.file) && (request.mix & kSuite) == 0 &&
          (sides_.differing() & kSuite) != 0) {
        // A test that is not there yet fails nothing.
        counts[{request.mix, job}].passed = request.tries;
        continue;
      }
      dejagnu::select_files(run.settings.suite, {key.file});
      places[key] = job;
      std::ranges::copy(repro::entries_for_rerun(bad_, key).entries,
                        std::back_inserter(run.expectations[0].entries));
    }
    run.plan.clear();
    for (const auto& [key, job] : places)
      run.plan.push_back(runner::make_plan(run.settings, {key.file}, {key.board}).at(0));
    live::ExecutionOptions execution = execution_;
    execution.workers = workers;
    if (run.plan.empty()) return counts;
    live::experiment(run, request.tries, execution, directory.path() / "kept",
                     [&](const model::Event& event) {
                       const auto* finished = std::get_if<model::AttemptFinished>(&event);
                       if (finished == nullptr || finished->result->deciding == nullptr) return;
                       const size_t job = places.at(finished->attempt->job);
                       count(*finished->result, job, counts[{request.mix, job}]);
                     });
    if (run.stopped.empty()) obstacle = "no healthy GPU is left";
  } catch (const sys::Error& error) {
    obstacle = error.what();
  }
  for (const size_t job : request.jobs) {
    Count& count = counts[{request.mix, job}];
    add_unclear(count, request.tries - count.tries(), obstacle);
  }
  return counts;
}

// The same check may also fail for another reason, and after an edit the same reason may have another check.
void Laboratory::count(const model::JobResult& result, size_t job, Count& count) const {
  const model::JobResult& original = *jobs_.at(job);
  const model::JudgedFailure& lead = *original.leading_failure();
  const bool is_edited = original.deciding->text_hash != result.deciding->text_hash;
  if (std::ranges::any_of(result.failures, [&](const model::JudgedFailure& one) {
        return one.signature == lead.signature &&
               (is_edited || judge::same_failure(*one.failure, *lead.failure));
      })) {
    ++count.failed;
    return;
  }
  const repro::RerunResult rerun =
      repro::compare_rerun({&original, {{original.deciding, lead.failure}}}, result);
  if (rerun.got_past) {
    ++count.passed;
  } else {
    add_unclear(count, 1,
                rerun.failure != nullptr ? "it fails in another way: " + report::headline(*rerun.failure)
                                         : rerun.reason);
  }
}

}  // namespace blame
