#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cluster/sharding.h"
#include "doctor/doctor.h"
#include "flags/common_flags.h"
#include "live/execute_run.h"
#include "live/plan_run.h"
#include "report/console.h"
#include "report/event_stream.h"
#include "report/github.h"
#include "report/json_report.h"
#include "report/output.h"
#include "report/progress.h"

namespace cli {
namespace {

struct Options {
  live::RunRequest request;
  sys::Strings labels;
  sys::Strings xfail_files;
  std::string launcher;
  std::string resume;
  ClusterOptions cluster;
  fs::path events;
  bool quiet = false;
  flags::Format format = flags::Format::text;
};

// A resumed run keeps the jobs, settings and policy that it began with.
void refuse_changes_on_resume(const flags::Flags& flags, const Options& options, bool on_slurm) {
  static const sys::Strings allowed = {
      "--resume",         "--jobs",      "--db",         "--deadline", "--history",     "--scratch",
      "--fail-fast",      "--quiet",     "--format",     "--events",   "--upload",      "--token-file",
      "--upload-retries", "--cache-dir", "--cache-size", "--no-cache", "--verify-cache"};
  sys::Strings typed = flags.typed();
  if (!options.request.settings.runtest_args.empty()) typed.emplace_back("arguments for runtest");
  for (const auto& name : typed) {
    if (!sys::has(allowed, name) && !(on_slurm && name.starts_with("--slurm-")))
      sys::fail<sys::UsageError>("--resume goes on with the run's own settings; leave out {}", name);
  }
}

live::PlannedRun plan(const flags::Flags& flags, const Options& options) {
  const cluster::SlurmRequest& slurm = options.cluster.slurm;
  if (slurm.shards > 0) return cluster::plan_for_slurm(options.request, slurm);
  if (!flags.given("--shard")) return live::plan_run(options.request);
  return cluster::plan_shard(options.request, cluster::parse_shard_number(options.cluster.shard),
                             slurm.timings);
}

model::JudgedRun begin(live::PlannedRun planned, const Options& options, const live::RunObserver& observer) {
  const cluster::SlurmRequest& slurm = options.cluster.slurm;
  if (slurm.shards > 0) return cluster::run_on_slurm(std::move(planned), options.request, slurm, observer);
  return live::execute_run(std::move(planned.run), options.request.execution, observer);
}

model::JudgedRun resume(const flags::Flags& flags, const Options& options,
                        const live::RunObserver& observer) {
  const live::ExecutionOptions& execution = options.request.execution;
  const fs::path directory = live::directory_to_resume(options.resume, execution.database);
  const bool on_slurm = cluster::is_slurm_run(directory);
  refuse_changes_on_resume(flags, options, on_slurm);
  return on_slurm ? cluster::resume_on_slurm(directory, execution, options.cluster.slurm, observer)
                  : live::resume_run(directory, execution, observer);
}

int run(const flags::Flags& flags, Options& options) {
  live::RunRequest& request = options.request;
  request.labels = flags::parse_labels(options.labels);
  request.xfail_files.assign(options.xfail_files.begin(), options.xfail_files.end());
  request.settings.launcher = sys::shell_words(options.launcher);
  if (!flags.given("--retry-timeout"))
    request.settings.retry_timeout = std::max(30, 3 * request.settings.timeout);
  settle(flags, options.cluster, request.execution);
  live::watch_deadline(request.execution, flags::kIncomplete);
  live::PlannedRun planned = options.resume.empty() ? plan(flags, options) : live::PlannedRun();
  const host::Located located = planned.located;
  report::EventStream events(options.events);

  std::FILE* screen = options.format == flags::Format::json ? stderr : stdout;
  report::GithubStep github(screen);
  report::ProgressView progress(screen, options.quiet ? report::ProgressView::Verbosity::quiet
                                                      : report::ProgressView::Verbosity::normal);
  const live::RunObserver observer{
      .started =
          [&](const model::Run& run, const fs::path& directory) {
            report::print(screen,
                          report::run_heading(run, located.debugger_origin, located.suite_origin) +
                              fmt::format("\n{}Running {}{} into {}\n", doctor::start_notices(run.settings),
                                          sys::count_of(run.plan.size(), "job"),
                                          run.shard ? " of " + label_of(*run.shard) : "",
                                          sys::printable(directory.native())));
            events.start(run, directory);
          },
      .listener =
          [&](const model::Event& event) {
            progress.show(event);
            events.show(event);
          },
      .news = [&](const std::string& line) { progress.print_line(sys::printable(line)); },
      .concluded =
          [&](const model::JudgedRun& judged) {
            progress.finish();
            report::print(screen, report::console_report(judged, report::Style::of(screen)));
            if (options.format == flags::Format::json) report::print(stdout, report::json_report(judged));
            github.publish(judged);
            events.finish(judged);
            return flags::exit_code(judged.judgement.verdict);
          }};
  const model::JudgedRun judged = options.resume.empty() ? begin(std::move(planned), options, observer)
                                                         : resume(flags, options, observer);
  return flags::exit_code(judged.judgement.verdict);
}

}  // namespace

void add_run(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("run", "Run a suite under each toolchain, and give a verdict");
  auto& options = flags.keep<Options>();
  live::RunRequest& request = options.request;
  model::Settings& settings = request.settings;
  flags::add_selection_flags(flags, request);
  flags::add_build_flags(flags, settings);
  flags.choice("--check-type", settings.check_type, "The suite's short-read or long-read mode");

  flags.group("How to run");
  flags::add_attempt_flags(flags, request, options.launcher);
  flags.option("--retries", "N", settings.retries, 0,
               "Retries of a job with unexpected failures (default: 3)");
  flags.option("--retry-budget", "N", settings.retry_budget, 0, "Retries in the whole run (default: 100)");
  flags.option("--retry-timeout", "S", settings.retry_timeout, 1,
               "The same after a timeout (default: 3 times as long, at least 30)");
  flags.flag("--fail-fast", request.execution.fail_fast, "Stop at the first job that fails");
  flags.flag("--reuse", request.execution.reuse,
             "Take the earlier result of each job whose inputs have not changed");
  flags.option("--resume", "RUN", options.resume, "Finish a run that was stopped or killed");
  flags.flag("--keep-build", settings.keep_build_products, "Keep the build products of passing attempts too");

  flags.group("How to judge");
  flags.options("--xfail", "FILE", options.xfail_files, flags::Flags::Many::repeated,
                "Expectations (default: the database's list \"default\")");
  flags.flag("--strict", request.policy.strict,
             "Also fail on flaky, fixed, XPASS, KPASS and expired entries");
  flags::add_gpu_flags(flags, request);
  add_cluster_flags(flags, options.cluster);
  flags::add_ci_flags(flags, request, options.labels);
  flags.option("--events", "FILE", options.events,
               "Write each job's result there as it comes, as JSON lines");
  flags.flag("-q,--quiet", options.quiet, "No line for each job that went well");
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return run(flags, options); });
}

}  // namespace cli
