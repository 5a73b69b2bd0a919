#include "app/execute_run.h"
#include "app/plan_run.h"
#include "cli/commands.h"
#include "cli/common_flags.h"
#include "report/console.h"
#include "report/github.h"
#include "report/json_report.h"
#include "report/progress.h"

namespace cli {
namespace {

struct Options {
  app::RunRequest request;
  sys::Strings labels;
  sys::Strings xfail_files;
  std::string launcher;
  std::string resume;
  bool quiet = false;
  Format format = Format::text;
};

// A resumed run keeps the jobs, settings and policy that it began with.
void refuse_changes_on_resume(const Flags& flags, const Options& options) {
  static const sys::Strings allowed = {"--resume",  "--jobs",      "--db",    "--deadline", "--history",
                                       "--scratch", "--fail-fast", "--quiet", "--format"};
  sys::Strings typed = flags.typed();
  if (!options.request.settings.runtest_args.empty()) typed.emplace_back("arguments for runtest");
  for (const auto& name : typed) {
    if (!sys::has(allowed, name))
      sys::fail<sys::UsageError>("--resume goes on with the run's own settings; leave out {}", name);
  }
}

int run(const Flags& flags, Options& options) {
  app::RunRequest& request = options.request;
  request.labels = parse_labels(options.labels);
  request.xfail_files.assign(options.xfail_files.begin(), options.xfail_files.end());
  request.settings.launcher = sys::shell_words(options.launcher);
  if (!flags.given("--retry-timeout"))
    request.settings.retry_timeout = std::max(30, 3 * request.settings.timeout);
  if (!options.resume.empty()) refuse_changes_on_resume(flags, options);
  app::PlannedRun planned = options.resume.empty() ? app::plan_run(request) : app::PlannedRun();

  std::FILE* screen = options.format == Format::json ? stderr : stdout;
  report::GithubStep github(screen);
  report::ProgressView progress(screen, options.quiet ? report::ProgressView::Verbosity::quiet
                                                      : report::ProgressView::Verbosity::normal);
  const app::Audience audience{
      .started =
          [&](const model::Run& run, const fs::path& directory) {
            report::print(
                screen,
                report::run_heading(run, planned.located.debugger_origin, planned.located.suite_origin) +
                    fmt::format("\nRunning {} into {}\n", sys::count_of(run.plan.size(), "job"),
                                sys::printable(directory.native())));
          },
      .listener = [&](const model::Event& event) { progress.show(event); }};
  const model::JudgedRun judged = options.resume.empty()
                                      ? app::execute_run(std::move(planned.run), request.conduct, audience)
                                      : app::resume_run(options.resume, request.conduct, audience);
  progress.clear();
  report::print(screen, report::console_report(judged, report::Style::of(screen)));
  if (options.format == Format::json) report::print(stdout, report::json_report(judged));
  github.publish(judged);
  return exit_code(judged.judgement.verdict);
}

}  // namespace

void add_run(Flags& program) {
  Flags& flags = program.subcommand("run", "Run a suite under each toolchain, and give a verdict");
  auto& options = flags.keep<Options>();
  app::RunRequest& request = options.request;
  model::Settings& settings = request.settings;
  add_selection_flags(flags, request);
  flags.option("--cflags", "FLAGS", settings.cflags, "Added to every compile, as CFLAGS_FOR_TARGET");
  flags.option("--hip-compiler", "CMD", settings.hip_compiler,
               "Given to the suite as HIP_COMPILER_FOR_TARGET");
  flags.choice("--check-type", settings.check_type, "The suite's short-read or long-read mode");

  flags.group("How to run");
  flags.option("-j,--jobs", "N", request.conduct.workers, 1,
               "Workers (default: the CPUs that this process may use)");
  flags.option("--retries", "N", settings.retries, 0,
               "Retries of a job with unexpected failures (default: 3)");
  flags.option("--retry-budget", "N", settings.retry_budget, 0, "Retries in the whole run (default: 100)");
  flags.option("--timeout", "S", settings.timeout, 1,
               "Limit for one debugger command (default: the suite's)");
  flags.option("--retry-timeout", "S", settings.retry_timeout, 1,
               "The same after a timeout (default: 3 times as long, at least 30)");
  flags.option("--file-timeout", "S", settings.file_timeout, 1, "Limit for one attempt (default: 900)");
  flags.flag("--fail-fast", request.conduct.fail_fast, "Stop at the first job that fails");
  flags.flag("--reuse", request.conduct.reuse,
             "Take the earlier result of each job whose inputs have not changed");
  flags.option("--resume", "RUN", options.resume, "Finish a run that was stopped or killed");
  flags.option("--launcher", "CMD", options.launcher, "Put before each runtest, such as 'srun --gpus 1'");
  flags.option("--scratch", "DIR", request.conduct.scratch,
               "Where attempts work (default: TMPDIR); a launcher must see it");
  flags.flag("--keep-build", settings.keep_build_products, "Keep the build products of passing attempts too");

  flags.group("How to judge");
  flags.options("--xfail", "FILE", options.xfail_files, Flags::Many::repeated,
                "Expectations (default: the database's list \"default\")");
  flags.flag("--strict", request.policy.strict,
             "Also fail on flaky, fixed, XPASS, KPASS and expired entries");
  add_gpu_flags(flags, request);
  add_ci_flags(flags, request, options.labels);
  flags.flag("-q,--quiet", options.quiet, "No line for each job that went well");
  add_format_flag(flags, options.format);
  flags.action([&] { return run(flags, options); });
}

}  // namespace cli
