#include "cluster/slurm_run.h"

#include <csignal>

#include "cluster/merge_shards.h"
#include "cluster/sharding.h"
#include "cluster/slurm_watch.h"
#include "live/stored_history.h"
#include "runner/plan.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "store/seal.h"
#include "sys/signals.h"

namespace cluster {
namespace {

// Which run is comparable depends on the kind of GPU.
bool waits_for_gpus(const std::string& baseline) { return store::is_relative_name(baseline); }

// A lost login ends this process alone, and leaves the tasks to --resume.
void catch_stops_but_not_hangups() {
  const auto usual = std::signal(SIGHUP, SIG_IGN);
  sys::catch_stop_signals();
  (void)std::signal(SIGHUP, usual);
}

void apply(const SlurmRequest& given, Submission& submission) {
  Resources& resources = submission.resources;
  for (const auto field : {&Resources::partition, &Resources::account, &Resources::time, &Resources::gpus}) {
    if (!(given.resources.*field).empty()) resources.*field = given.resources.*field;
  }
  if (given.resources.cpus > 0) resources.cpus = given.resources.cpus;
  if (!given.resources.options.empty()) resources.options = given.resources.options;
  submission.retries = given.retries.value_or(submission.retries);
}

void attach_late_baseline(model::Run& run, const std::string& name, const fs::path& database) {
  try {
    model::Run with = run;
    live::attach_baseline(with, name, database);
    run = std::move(with);
  } catch (const sys::Error& error) {
    run.gaps.push_back(fmt::format("the baseline was not found: {}", error.what()));
  }
}

// Puts what the shards found into the run's own record. A resumed run has some of it already.
model::Run gather(const model::Run& before, const fs::path& directory, store::Recorder& recorder,
                  const SlurmWatch& watch, const live::ExecutionOptions& execution) {
  const SlurmDirectory files(directory);
  const Submission submission = files.read();
  std::vector<Part> parts;
  for (int index = 1; index <= submission.shards; ++index) {
    parts.push_back({files.shard(index), store::read_run_directory(files.shard(index))});
    if (!watch.why_ended(index).empty()) parts.back().run.stopped = watch.why_ended(index);
  }
  Merged merged = merge(parts);
  bring_attempt_files(merged, directory);
  model::Run& run = merged.run;
  run.id = before.id;
  run.remarks.insert(run.remarks.end(), watch.remarks().begin(), watch.remarks().end());
  if (!before.baseline_id.empty()) {
    std::tie(run.baseline_id, run.baseline) = std::tie(before.baseline_id, before.baseline);
  } else if (!submission.baseline.empty()) {
    attach_late_baseline(run, submission.baseline, execution.database);
  }
  add_last_good(merged, execution);
  recorder.replace_baseline(run);
  recorder.replace_header(run);
  std::set<std::pair<model::JobKey, int>> recorded;
  for (const auto& attempt : before.attempts) recorded.emplace(attempt.job, attempt.number);
  for (const auto& attempt : run.attempts) {
    if (!recorded.contains({attempt.job, attempt.number})) recorder.record(attempt);
  }
  return std::move(run);
}

enum class Began { here, earlier };

model::JudgedRun see_through(const model::Run& run, const fs::path& directory, store::Recorder& recorder,
                             SlurmWatch& watch, const live::ExecutionOptions& execution,
                             const live::RunObserver& observer, Began began) {
  live::store_if_free([&] { store::note_location(store::Database(execution.database), run, directory); });
  observer.started(run, directory);
  watch.follow();
  const live::HistoryFile history(execution.history);
  live::Publication publication{observer.concluded, execution, history};
  if (began == Began::here) {
    publication.also_store = [](const store::Database& database, const model::JudgedRun& judged) {
      store::seal_run(database, judged.run, judged.directory);
    };
  }
  return live::conclude(gather(run, directory, recorder, watch, execution), directory, publication);
}

// One process splits the run, so here this machine's history may balance it.
model::Shard split_and_order(live::PlannedRun& planned, const live::ExecutionOptions& execution,
                             const SlurmRequest& slurm) {
  model::Run& run = planned.run;
  const live::HistoryFile file(execution.history);
  if (!file.complaint().empty()) run.remarks.push_back(file.complaint());
  model::History history = read_timings(slurm.timings, run);
  live::add_history(history, file.jobs());
  live::add_history(history, live::stored_history(execution.database));
  runner::order_plan(run.plan, runner::estimate(run.plan, run.settings.suite, history), history);
  // No node is asked for with nothing to do.
  return split_run(planned, std::min(slurm.shards, static_cast<int>(run.plan.size())), history);
}

}  // namespace

live::PlannedRun plan_for_slurm(live::RunRequest request, const SlurmRequest& slurm) {
  if (slurm.shards > kMostShards) sys::fail<sys::UsageError>("--slurm takes at most {} shards", kMostShards);
  require_slurm();
  const sys::Strings devices = std::exchange(request.settings.gpu.devices, {});
  const model::FailOn fail_on = request.policy.fail_on;
  if (waits_for_gpus(request.execution.baseline)) {
    if (request.execution.fail_fast && fail_on == model::FailOn::fresh)
      sys::fail<sys::UsageError>("with --slurm, --fail-fast and --fail-on new, give the baseline by its id");
    // Only to learn now, and not after the run, that there is no such run at all.
    archive::find_run(request.execution.baseline == store::kPrevious ? "latest" : request.execution.baseline,
                      request.execution.database);
    request.execution.baseline.clear();
    request.policy.fail_on = model::FailOn::any;
  }
  live::PlannedRun planned = live::plan_run(request);
  model::Run& run = planned.run;
  run.settings.gpu.devices = devices;
  run.environment.gpus.clear();
  run.policy.fail_on = fail_on;
  run.policy.gpu_required =
      planned.gpu_demand == live::GpuDemand::always ||
      (planned.gpu_demand == live::GpuDemand::if_found && !slurm.resources.gpus.empty());
  return planned;
}

model::JudgedRun run_on_slurm(live::PlannedRun planned, const live::RunRequest& request,
                              const SlurmRequest& slurm, const live::RunObserver& observer) {
  const live::ExecutionOptions& execution = request.execution;
  model::Shard shard = split_and_order(planned, execution, slurm);
  const model::Run& run = planned.run;
  Submission submission{
      .shards = static_cast<int>(shard.split.size()),
      .baseline = waits_for_gpus(request.execution.baseline) ? request.execution.baseline : ""};
  apply(slurm, submission);

  const fs::path directory = live::directory_for(run, execution);
  const SlurmDirectory files(directory);
  catch_stops_but_not_hangups();
  auto recorder = store::Recorder::create(directory, run);
  for (shard.index = 1; shard.index <= submission.shards; ++shard.index) {
    model::Run part = shard_of(run, shard);
    part.id += fmt::format("-{}", shard.index);
    store::Recorder::create(files.shard(shard.index), part);
  }
  files.write(submission);
  SlurmWatch watch(run, directory, submission, execution, observer);
  try {
    watch.submit_unfinished();
  } catch (const sys::Error&) {
    // Nothing has run, and the corrected command should find its --out as free as this one did.
    for (const auto& entry : fs::directory_iterator(directory)) sys::remove_tree(entry);
    if (execution.out.empty()) sys::remove_tree(directory);
    throw;
  }
  if (execution.out.empty()) store::mark_latest(directory);
  return see_through(run, directory, recorder, watch, execution, observer, Began::here);
}

bool is_slurm_run(const fs::path& directory) { return SlurmDirectory(directory).exists(); }

model::JudgedRun resume_on_slurm(const fs::path& directory, const live::ExecutionOptions& execution,
                                 const SlurmRequest& slurm, const live::RunObserver& observer) {
  require_slurm();
  auto recorder = store::Recorder::reopen(directory);
  const model::Run run = store::read_run_directory(directory);
  Submission submission = SlurmDirectory(directory).read();
  apply(slurm, submission);
  catch_stops_but_not_hangups();
  SlurmWatch watch(run, directory, submission, execution, observer);
  watch.submit_unfinished();
  return see_through(run, directory, recorder, watch, execution, observer, Began::earlier);
}

}  // namespace cluster
