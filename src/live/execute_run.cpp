#include "live/execute_run.h"

#include "doctor/doctor.h"
#include "hindsight/last_good.h"
#include "judge/verdict.h"
#include "live/background_survey.h"
#include "live/earlier_sources.h"
#include "live/experiment.h"
#include "live/plan_run.h"
#include "live/reuse.h"
#include "live/stored_history.h"
#include "runner/scheduler.h"
#include "runner/scratch.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "store/seal.h"
#include "sys/clock.h"
#include "sys/signals.h"
#include "sys/waiting.h"

namespace live {
namespace {

const double process_start = sys::steady_time();

// One process's share of a run: all of it, or what is left of it.
class RunExecution {
 public:
  RunExecution(model::Run run, const ExecutionOptions& execution)
      : run_(std::move(run)),
        execution_(execution),
        history_file_(execution.history),
        history_(history_file_.jobs()),
        scratch_(execution.scratch, run_.settings.suite),
        options_{.workers = workers_of(execution),
                 .deadline = stop_time(execution.deadline),
                 .fail_fast = execution.fail_fast,
                 .scratch = scratch_.path(),
                 .cache = execution.cache} {
    if (!run_.shard) {
      add_history(history_, stored_history(execution.database));
      store_if_free([&] { database_.emplace(execution.database); });
    }
    options_.estimates = runner::estimate(run_.plan, run_.settings.suite, history_);
  }

  model::JudgedRun begin(const RunObserver& observer) {
    runner::order_plan(run_.plan, options_.estimates, history_);
    run_.environment.workers = options_.workers;
    for (auto& remark : doctor::quick_checks(run_, run_.shard ? "" : execution_.database))
      run_.remarks.push_back(std::move(remark));
    if (!history_file_.complaint().empty()) run_.remarks.push_back(history_file_.complaint());
    const fs::path directory = directory_for(run_, execution_);
    auto recorder = store::Recorder::create(directory, run_);
    if (database_) store_if_free([&] { store::seal_run(*database_, run_, directory); });
    if (execution_.out.empty() && run_.origin != model::Origin::repro) store::mark_latest(directory);
    return carry_out(directory, recorder, observer, AttemptsSeen::all);
  }

  model::JudgedRun carry_out(const fs::path& directory, store::Recorder& recorder,
                             const RunObserver& observer, AttemptsSeen seen,
                             std::optional<subject::Survey> made = {}) {
    sys::catch_stop_signals();
    if (database_ && seen == AttemptsSeen::part)
      store_if_free([&] { store::note_location(*database_, run_, directory); });
    BackgroundSurvey survey(run_, scratch_.path(), recorder, std::move(made));
    observer.started(run_, directory);
    const model::Listener listener = [&](const model::Event& event) {
      survey.record(event);
      observer.listener(event);
    };
    const bool stores = !run_.shard;
    const bool keeps_keys = stores && run_.origin != model::Origin::repro;
    if (keeps_keys && execution_.reuse && seen == AttemptsSeen::all && fs::exists(execution_.database))
      take_earlier_results(store::Database::for_reading(execution_.database), survey.get(), run_, directory,
                           listener);
    options_.run_directory = fs::absolute(directory);
    hindsight::LastGood last_good(run_, store::logs_in(directory), earlier_sources(run_, execution_));
    options_.amend = [&](model::Attempt& attempt) { last_good.add_to(attempt); };
    runner::execute(run_, options_, listener);
    survey.finish();
    const auto also_store = [&](const store::Database& database, const model::JudgedRun& judged) {
      if (seen == AttemptsSeen::all) store::seal_run(database, judged.run, directory);
      if (keeps_keys) remember_results(database, survey.get(), judged, seen);
    };
    return conclude(std::move(run_), directory,
                    {observer.concluded, execution_, history_file_, stores, also_store});
  }

 private:
  model::Run run_;
  const ExecutionOptions& execution_;
  // For notes before the verdict; absent if it cannot be written to now.
  std::optional<store::Database> database_;
  HistoryFile history_file_;
  model::History history_;
  runner::RunScratch scratch_;
  runner::Options options_;
};

bool has_gpu_jobs_left(const model::Run& run) {
  const model::Judgement judgement = judge::judge(run);
  return std::ranges::any_of(judgement.jobs, [](const model::JobResult& job) {
    return job.status == model::Status::not_run && job.job->gpu != model::GpuNeed::none;
  });
}

// The run as it would be if it began now.
model::Run begun_here(const model::Run& run) {
  model::Run here{.settings = run.settings};
  describe_machine(here);
  if (run.settings.is_dejagnu()) examine_tools(here);
  return here;
}

// The GPUs may differ, as on another node.
void take_gpus(model::Run& run, const model::Run& here) {
  if (!run.settings.is_dejagnu()) return;
  // They would be skipped, and the checks that passed on a GPU before would vouch for them.
  if (run.policy.gpu_required && !run.environment.gpus.empty() && here.environment.gpus.empty() &&
      has_gpu_jobs_left(run)) {
    sys::fail("run {} has GPU jobs left, and there is no GPU here; resume it on a machine with one", run.id);
  }
  run.environment.gpus = here.environment.gpus;
}

// The record must give the same verdict as this process. A shard may have been planned on a login node, so
// it takes the whole of its environment from here.
void record_machine(model::Run& run, const fs::path& directory, const store::Recorder& recorder,
                    int workers) {
  if (run.shard) {
    describe_machine(run);
    run.environment.workers = workers;
    if (run.shard->gpu_required_if_found && has_gpu(run)) run.policy.gpu_required = true;
  }
  model::Run header = store::read_header(directory);
  std::tie(header.environment, header.policy) = std::tie(run.environment, run.policy);
  recorder.replace_header(header);
}

}  // namespace

model::JudgedRun execute_run(model::Run run, const ExecutionOptions& execution, const RunObserver& observer) {
  return RunExecution(std::move(run), execution).begin(observer);
}

fs::path directory_to_resume(const std::string& name, const fs::path& database) {
  const archive::FoundRun found = archive::find_run(name, database);
  if (found.run.origin == model::Origin::import) sys::fail("{} was imported, so it cannot be resumed", name);
  if (found.directory.empty()) sys::fail("the directory of {} is gone, so it cannot be resumed", name);
  return found.directory;
}

void require_same_subject(const model::Run& run, const model::Run& here) {
  sys::Strings changes;
  for (const auto& difference : differences(subject_of(run), subject_of(here), model::Scope::tested))
    changes.push_back(describe(difference));
  if (changes.empty()) return;
  sys::fail("what is tested has changed since run {} began: {}; put that back, or start a new run", run.id,
            sys::join(changes, ", "));
}

model::JudgedRun resume_run(const fs::path& directory, const ExecutionOptions& execution,
                            const RunObserver& observer) {
  auto recorder = store::Recorder::reopen(directory);
  model::Run run = store::read_run_directory(directory);
  model::Run here = begun_here(run);
  std::optional<subject::Survey> survey;
  if (is_surveyed(run)) {
    here.survey = survey
                      .emplace(here.settings, run.plan,
                               runner::RunScratch(execution.scratch, here.settings.suite).path())
                      .facts();
  } else if (run.shard && run.attempts.empty()) {
    // It was only planned, perhaps on a login node.
    run.environment.variables = here.environment.variables;
  }
  require_same_subject(run, here);
  take_gpus(run, here);
  record_machine(run, directory, recorder, workers_of(execution));
  return RunExecution(std::move(run), execution)
      .carry_out(directory, recorder, observer, AttemptsSeen::part, std::move(survey));
}

fs::path directory_for(const model::Run& run, const ExecutionOptions& execution) {
  return archive::as_typed(
      host::absolute_path(execution.out.empty() ? fs::path(archive::kDefaultRuns) / run.id : execution.out));
}

std::optional<double> stop_time(double deadline) {
  if (deadline <= 0) return std::nullopt;
  return process_start + deadline - std::min(deadline / 5, std::clamp(deadline / 20, 2.0, 30.0));
}

void watch_deadline(const ExecutionOptions& execution, int exit_code) {
  if (execution.deadline > 0) sys::set_deadline(process_start + execution.deadline, exit_code);
}

}  // namespace live
