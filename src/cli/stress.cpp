#include "stress/stress.h"

#include "cli/commands.h"
#include "flags/common_flags.h"
#include "live/plan_run.h"
#include "report/console.h"
#include "report/output.h"
#include "report/progress.h"
#include "stress/report.h"

namespace cli {
namespace {

struct Options {
  live::RunRequest request{.stored_expectations = false};
  int tries = stress::kUsualTries;
  sys::Strings modes = model::all_names<stress::Mode>();
  std::string launcher;
  flags::Format format = flags::Format::text;
};

std::vector<stress::Mode> modes_named(const sys::Strings& names) {
  std::vector<stress::Mode> modes;
  for (const auto& name : names) {
    const auto mode = model::from_name<stress::Mode>(sys::lower(name));
    if (!mode)
      sys::fail<sys::UsageError>("--mode takes {}, and not {}",
                                 sys::join(model::all_names<stress::Mode>(), ", "), name);
    if (!sys::has(modes, *mode)) modes.push_back(*mode);
  }
  return modes;
}

int stress_tests(Options& options) {
  live::RunRequest& request = options.request;
  const live::Selection& selection = request.selection;
  if (selection.tests.empty() && selection.changed_since.empty() && selection.failed_in.empty() &&
      selection.jobs_file.empty())
    sys::fail<sys::UsageError>("name the tests to stress, or give --changed");
  request.settings.launcher = sys::shell_words(options.launcher);
  const auto modes = modes_named(options.modes);
  const live::PlannedRun planned = live::plan_run(request);
  const stress::Plan plan{planned.run, modes, options.tries};

  std::FILE* screen = options.format == flags::Format::json ? stderr : stdout;
  report::print(screen,
                report::run_heading(plan.run, planned.located.debugger_origin, planned.located.suite_origin) +
                    fmt::format("\nRunning {} {} times in each mode\n",
                                sys::count_of(plan.run.plan.size(), "job"), plan.tries));
  report::ProgressView progress(screen, report::ProgressView::Verbosity::quiet);
  const stress::Result result = stress::stress(
      plan, request.execution,
      {.mode_ended = [&](stress::Mode mode,
                         const model::Run& run) { progress.print_line(stress::mode_line(mode, run)); },
       .listener =
           [&](const model::Event& event) {
             if (std::holds_alternative<model::Progress>(event)) progress.show(event);
           }});
  progress.finish();
  report::print(screen, stress::stress_text(plan, result, report::Style::of(screen)));
  if (options.format == flags::Format::json) report::print(stdout, stress::stress_json(plan, result));
  return flags::exit_code(stress::verdict_of(result));
}

}  // namespace

void add_stress(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("stress", "Run tests many times and in several ways, to see whether they are racy");
  auto& options = flags.keep<Options>();
  live::RunRequest& request = options.request;
  flags::add_selection_flags(flags, request);
  flags::add_build_flags(flags, request.settings);
  flags.group("How to run");
  flags.option("-n,--tries", "N", options.tries, 1,
               fmt::format("Tries in each mode (default: {})", stress::kUsualTries));
  flags.options("--mode", "MODE,...", options.modes, flags::Flags::Many::commas,
                "plain, load, read1 or readmore (default: all)");
  flags::add_attempt_flags(flags, request, options.launcher);
  flags::add_database_flag(flags, request.execution.database);
  flags::add_format_flag(flags, options.format);
  flags::add_gpu_flags(flags, request);
  flags::add_cache_flags(flags, request.execution.cache);
  flags.action([&] { return stress_tests(options); });
}

}  // namespace cli
