#include "live/plan_run.h"

#include <set>

#include "codec/run_text.h"
#include "dejagnu/gpu_use.h"
#include "dejagnu/runtest.h"
#include "dejagnu/suite.h"
#include "gpu/amd_runtime.h"
#include "gpu/devices.h"
#include "host/ci_environment.h"
#include "host/tool_variables.h"
#include "host/toolchains.h"
#include "judge/verdict.h"
#include "live/changed_tests.h"
#include "live/publish.h"
#include "runner/plan.h"
#include "subject/runtest_arguments.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/hash.h"
#include "sys/machine.h"
#include "sys/version.h"
#include "xfail/expectations.h"
#include "xfail/missing_files.h"

namespace live {
namespace {

using model::GpuNeed;

bool is_gpu_job(const model::Job& job) { return job.gpu != GpuNeed::none; }

std::set<model::JobKey> failed_jobs(const std::string& name, const fs::path& database) {
  const auto judged = judge::judged(archive::find_run(name, database).run);
  std::set<model::JobKey> failed;
  for (const auto& job : judged.judgement.jobs) {
    if (job.status == model::Status::failed) failed.insert(job.key());
  }
  if (failed.empty()) sys::fail("no job failed in run {}, so --failed selects nothing", judged.run.id);
  return failed;
}

std::set<model::JobKey> listed_jobs(const fs::path& file) {
  if (file.empty()) return {};
  const auto jobs = codec::decode_job_list(sys::read_text(file, 64 * sys::kMegabyte), file.native());
  if (jobs.empty()) sys::fail("{} lists no job", file);
  return {jobs.begin(), jobs.end()};
}

void keep_listed(std::vector<model::Job>& plan, std::set<model::JobKey> listed, const fs::path& file) {
  std::erase_if(plan, [&](const model::Job& job) { return listed.erase(job.key) == 0; });
  if (!listed.empty())
    sys::fail("{} lists {}, which these tests, toolchains and boards do not include", file,
              label_of(*listed.begin()));
}

GpuDemand gpu_demand(const Selection& selection, const PlannedRun& planned) {
  const model::Run& run = planned.run;
  if (selection.gpu == gpu::Mode::off || std::ranges::none_of(run.plan, is_gpu_job)) return GpuDemand::none;
  const bool named =
      !selection.tests.empty() || !selection.failed_in.empty() ||
      (!selection.jobs_file.empty() && std::ranges::all_of(run.plan, is_gpu_job)) ||
      std::ranges::any_of(run.plan, [](auto& job) { return dejagnu::is_gpu_board(job.key.board); });
  if (named || selection.gpu == gpu::Mode::required) return GpuDemand::always;
  return planned.located.debugger_origin == "PATH" ? GpuDemand::none : GpuDemand::if_found;
}

}  // namespace

PlannedRun select_jobs(const RunRequest& request) {
  const Selection& selection = request.selection;
  // Not in the braces: GCC 12 destroys a nested aggregate twice if a later initializer throws.
  const host::Located located = host::locate(selection.places);
  PlannedRun planned{.run = {.settings = request.settings, .policy = request.policy}, .located = located};
  planned.run.policy.declared_skips_pass = true;
  model::Settings& settings = planned.run.settings;
  settings.suite = planned.located.suite;
  settings.debugger = planned.located.debugger;
  settings.rocm = planned.located.rocm;
  dejagnu::require_suite(settings.suite);
  settings.toolchains = host::name_toolchains(selection.toolchains, host::attempt_variables(settings));
  if (settings.toolchains.empty()) sys::fail<sys::UsageError>("--toolchain names no toolchain");
  subject::settle_runtest_arguments(settings);
  if (settings.debugger != located.debugger) planned.located.debugger_origin = "GDB=";

  std::set<model::JobKey> failed;
  sys::Strings items = selection.tests;
  if (!selection.failed_in.empty()) failed = failed_jobs(selection.failed_in, request.execution.database);
  const std::set<model::JobKey> listed = listed_jobs(selection.jobs_file);
  if (selection.tests.empty()) {
    for (const auto& job : listed.empty() ? failed : listed) items.push_back(job.file);
    if (items.empty())
      items = selection.changed_since.empty() ? dejagnu::default_selection(settings.suite)
                                              : dejagnu::test_directories(settings.suite);
  }
  auto& plan = planned.run.plan;
  sys::Strings files = dejagnu::select_files(settings.suite, items);
  const size_t named = files.size();
  if (!selection.changed_since.empty()) keep_changed(files, settings.suite, selection.changed_since);
  dejagnu::apply_ignored(settings.runtest_args, files);
  if (files.size() == named && listed.empty() && failed.empty())
    planned.run.scope = dejagnu::scope_of(settings.suite, selection.tests);
  plan = runner::make_plan(settings, files, dejagnu::take_boards(settings.runtest_args, selection.boards));
  if (!listed.empty()) keep_listed(plan, listed, selection.jobs_file);
  if (!failed.empty()) {
    std::erase_if(plan, [&](const model::Job& job) { return !failed.contains(job.key); });
    if (plan.empty())
      sys::fail("none of the jobs that failed in {} has these files, toolchains and boards",
                selection.failed_in);
  }
  std::erase_if(settings.toolchains, [&](const model::Toolchain& toolchain) {
    return std::ranges::none_of(plan, [&](auto& job) { return job.key.toolchain == toolchain.name; });
  });
  for (auto& job : plan) {
    if (is_gpu_job(job) && selection.gpu == gpu::Mode::off) job.left_out = "a GPU job, left out by --gpu off";
  }
  return planned;
}

PlannedRun plan_run(const RunRequest& request) {
  PlannedRun planned = select_jobs(request);
  model::Run& run = planned.run;
  stamp_run(run, request.labels);
  examine_tools(run);
  planned.gpu_demand = gpu_demand(request.selection, planned);
  run.policy.gpu_required =
      planned.gpu_demand == GpuDemand::always || (planned.gpu_demand == GpuDemand::if_found && has_gpu(run));
  if (request.stored_expectations || !request.xfail_files.empty()) {
    const fs::path& database = request.execution.database;
    xfail::ChosenLists chosen = xfail::choose_lists(request.xfail_files, run.settings.suite, database);
    if (!chosen.read_from_files.empty())
      store_if_free([&] { xfail::log_files(store::Database(database), chosen); });
    run.expectations = std::move(chosen.lists);
    xfail::note_missing_files(run);
    for (auto& remark : xfail::remarks_on_keys(request.xfail_files)) run.remarks.push_back(std::move(remark));
  }
  attach_baseline(run, request.execution.baseline, request.execution.database);
  return planned;
}

void stamp_run(model::Run& run, const model::Labels& labels) {
  run.started = sys::wall_time();
  run.id = model::new_run_id(run.started);
  run.labels = host::ci_labels(sys::own_variables());
  for (const auto& [key, value] : labels) run.labels[key] = value;
  describe_machine(run);
}

void describe_machine(model::Run& run) {
  run.environment.host = sys::host_name();
  run.environment.system = sys::system_description();
  run.environment.dejaroc_version = sys::version();
  run.environment.variables = host::recordable_variables(host::attempt_variables(run.settings));
}

void examine_tools(model::Run& run) {
  model::Settings& settings = run.settings;
  const auto variables = host::tool_variables(settings);
  dejagnu::find_installation(variables);
  run.environment.debugger_version = host::require_debugger(settings.debugger, variables);
  run.environment.debugger_hash = sys::hash_file(settings.debugger);
  for (auto& toolchain : settings.toolchains) host::examine_toolchain(toolchain, variables);
  if (!settings.launcher.empty() && !sys::find_program(settings.launcher[0], variables)) {
    sys::fail("the launcher {} is not on PATH", settings.launcher[0]);
  }
  if (!settings.gpu.emulated.empty()) return;
  // Behind a launcher, this machine's devices are not those that attempts get.
  const auto visible = settings.launcher.empty() ? gpu::visible_gpus(variables) : std::vector<model::Gpu>();
  // Taken on trust, a device of this host would be leased under another name than other runs give it.
  if (settings.launcher.empty() && visible.empty() && !settings.gpu.devices.empty()) {
    if (const auto amd = gpu::amd_devices(variables); amd.within_reach && amd.blockage.empty())
      sys::fail("--gpus names {}, but *_VISIBLE_DEVICES hides every GPU; see `dejaroc doctor`",
                settings.gpu.devices[0]);
  }
  run.environment.gpus = gpu::choose_gpus(visible, settings.gpu.devices, variables);
}

bool has_gpu(const model::Run& run) {
  const model::Settings& settings = run.settings;
  return !run.environment.gpus.empty() ||
         (settings.launcher.empty() && settings.gpu.emulated.empty() &&
          !gpu::amd_devices(host::tool_variables(settings)).blockage.empty());
}

void attach_baseline(model::Run& run, const std::string& name, const fs::path& database) {
  if (name.empty()) {
    if (run.policy.fail_on == model::FailOn::fresh)
      sys::fail<sys::UsageError>("--fail-on new needs --baseline RUN");
    return;
  }
  const auto baseline = judge::judged(archive::find_run(name, database, store::compared_run(run)).run);
  if (baseline.run.id == run.id) sys::fail("the baseline {} is the run that is being judged", name);
  std::set<model::JobKey> planned;
  std::set<std::string> toolchains;
  for (const auto& job : run.plan) {
    planned.insert(job.key);
    toolchains.insert(job.key.toolchain);
  }
  run.baseline_id = baseline.run.id;
  run.baseline.clear();
  for (const auto& job : baseline.judgement.jobs) {
    // A .sum seldom knows this run's name for its toolchain.
    const bool for_each =
        baseline.run.origin == model::Origin::import && !toolchains.contains(job.key().toolchain);
    for (const auto& toolchain : for_each ? toolchains : std::set{job.key().toolchain}) {
      const model::JobKey key{job.key().file, toolchain, job.key().board};
      if (job.deciding == nullptr || !planned.contains(key)) continue;
      run.baseline.push_back({.job = key,
                              .account = job.deciding->account,
                              .complete = job.deciding->complete,
                              // A branch's results may be those of several runs.
                              .reused_from = sys::contains(name, "branch=") ? job.deciding->reused_from : "",
                              .text_hash = job.deciding->text_hash,
                              .transcript = job.deciding->transcript,
                              .failures = job.deciding->failures,
                              .checks = job.deciding->checks});
    }
  }
  for (const auto& gap : baseline.run.gaps)
    run.remarks.push_back(fmt::format("The baseline may lack results: {}.", gap));
  if (run.baseline.empty())
    run.remarks.push_back(fmt::format("The baseline {} has none of this run's jobs.", run.baseline_id));
}

}  // namespace live
