#include "repro/repro.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/local_flags.h"
#include "cli/run_argument.h"
#include "flags/common_flags.h"
#include "live/experiment.h"
#include "report/output.h"
#include "repro/plan.h"
#include "repro/report.h"
#include "shrink/shrink.h"
#include "store/history.h"
#include "sys/user_file.h"

namespace cli {
namespace {

using repro::RerunOutcome;

// `git bisect run` skips a commit at 125, gives up from 128, and takes any other failure for "bad".
constexpr int kBisectSkip = 125;
constexpr int kBisectAbort = 128;

struct Options {
  std::string run = "latest";
  RunSource source;
  repro::JobChoice choice;
  LocalFlags here;
  live::ExecutionOptions execution;
  std::string cflags;
  int repeat = 0;
  bool debug = false;
  bool bisect = false;
  fs::path script;
  fs::path shrink;
  int time_limit = 300;
  flags::Format format = flags::Format::text;

  std::FILE* screen() const { return format == flags::Format::json || script == "-" ? stderr : stdout; }
};

void complain(const std::exception& error) {
  report::print(stderr, fmt::format("dejaroc: error: {}\n", sys::printable_lines(error.what())));
}

repro::LocalSetup local_setup(const flags::Flags& flags, const Options& options,
                              model::Provenance provenance) {
  repro::LocalSetup local = options.here.setup_for(flags, provenance, options.execution);
  if (flags.given("--cflags")) local.cflags = options.cflags;
  local.board_named = !options.choice.board.empty();
  return local;
}

repro::JobChoice job_choice(const flags::Flags& flags, const Options& options, const model::Run& run) {
  repro::JobChoice choice = options.choice;
  if (!sys::has(flags.typed(), "--toolchain")) return choice;
  if (options.here.toolchains.size() != 1)
    sys::fail<sys::UsageError>("a repro is of one job; give one --toolchain");
  choice.toolchain = options.here.toolchains[0].substr(0, options.here.toolchains[0].find('='));
  if (model::find_toolchain(run.settings, choice.toolchain) == nullptr)
    choice.toolchain = sys::lower(choice.toolchain);
  return choice;
}

int write_script(const Options& options, const model::ReproPlan& plan, const model::Run& original) {
  const std::string text = repro::repro_script(plan, original);
  if (options.script == "-") {
    report::print(stdout, text);
    return flags::kPass;
  }
  sys::save_user_file(options.script, text, sys::FileUse::program);
  report::print(stdout, fmt::format("\nWrote {}\n", sys::printable(options.script.native())));
  return flags::kPass;
}

int bisect_tries(const Options& options, const repro::Target& target) {
  const fs::path& database = options.execution.database;
  const trends::Rate history =
      fs::exists(database) ? store::flake_rate(store::Database::for_reading(database), target.job->key())
                           : trends::Rate();
  const double chance = repro::chance_of_failure(target.attempts, history);
  const int tries = repro::tries_needed(chance);
  if (tries > 1) {
    report::print(
        options.screen(),
        fmt::format("The failure shows in about {:.0f}% of tries, so {} must pass for \"good\"{}.\n",
                    100 * chance, tries, tries == repro::kMostTries ? ", and even that may miss it" : ""));
  }
  return tries;
}

int bisect_code(const repro::Tries& tries) {
  if (tries.rerun_result.outcome == RerunOutcome::reproduced) return flags::kFail;
  if (tries.interrupted) return kBisectAbort;
  return tries.got_past == tries.counts.total() ? int{flags::kPass} : kBisectSkip;
}

int plain_code(const repro::Tries& tries) {
  if (tries.rerun_result.failure != nullptr) return flags::kFail;
  return tries.rerun_result.outcome == RerunOutcome::passed && !tries.interrupted ? flags::kPass
                                                                                  : flags::kIncomplete;
}

void open_debugger(const repro::Repro& repro) {
  const repro::Replay replay = repro.plan_replay();
  if (!replay.withheld.empty()) {
    report::print(
        stderr,
        fmt::format(
            "\ndejaroc: warning: the replay stops before this, since the process, port or terminal that it "
            "names is gone, or someone else's by now. Start your own, and go on by hand:\n{}",
            report::quoted(sys::join(replay.withheld, ""), "  ", 200)));
  }
  if (replay.debugger.empty()) {
    if (replay.withheld.empty())
      report::print(stdout, "\nNo debugger had started by then, so there is nothing to replay.\n");
    return;
  }
  std::string text = fmt::format("\nReplaying {}.", sys::count_of(replay.inputs.size(), "command"));
  if (!replay.failing.empty()) {
    text +=
        fmt::format(" The next is the failing one{}: {}",
                    isatty(STDIN_FILENO) != 0 ? ", which Enter runs" : "", sys::printable(replay.failing));
  }
  report::print(stdout, text + "\n");
  // The debugger prints for itself.
  const report::CommandFence fence(stdout);
  repro.debug(replay);
}

int write_bug_report(const repro::Repro& repro, const Options& options) {
  const auto say = [&](const std::string& line) {
    report::print(options.screen(), sys::printable(line) + "\n");
  };
  try {
    shrink::write_bug_report(repro, {options.shrink, options.time_limit, live::workers_of(options.execution)},
                             say);
    return flags::kFail;
  } catch (const shrink::CannotReplay& error) {
    say(fmt::format("NOT SHRUNK: {}. --script writes a script that runs the whole file.", error.what()));
    return flags::kIncomplete;
  }
}

int reproduce(const flags::Flags& flags, const Options& options) {
  const fs::path& database = options.execution.database;
  const model::JudgedRun original = options.source.load(options.run);
  const repro::Target target = repro::choose_target(original, job_choice(flags, options, original.run));
  const auto provenance =
      repro::is_own_run(original, database) ? model::Provenance::own : model::Provenance::foreign;
  const repro::LocalSetup local = local_setup(flags, options, provenance);
  model::ReproPlan plan;
  try {
    plan = repro::plan_repro(original.run, provenance, target.job->key(), local);
  } catch (const sys::Error& error) {
    // At some commits the debugger does not build, or the test does not exist yet.
    if (!options.bisect) throw;
    complain(error);
    return kBisectSkip;
  }
  std::FILE* screen = options.screen();
  const report::Style style = report::Style::of(screen);
  report::print(screen, repro::repro_heading(original, target, plan, style));
  if (!options.script.empty()) return write_script(options, plan, original.run);

  const int count = options.repeat > 0 ? options.repeat : options.bisect ? bisect_tries(options, target) : 1;
  const bool shrinks = !options.shrink.empty();
  repro::Repro repro(plan, target, options.execution, options.debug || shrinks);
  const auto until = options.bisect || options.debug || shrinks ? repro::Repro::Until::reproduced
                                                                : repro::Repro::Until::all_tries;
  const repro::Tries& tries =
      repro.run(count, until, [&](const repro::Tries& so_far, const repro::RerunResult& rerun_result) {
        if (count > 1)
          report::print(screen, fmt::format("try {} of {}: {}\n", so_far.counts.total(), count,
                                            model::name_of(rerun_result.outcome)));
      });
  const bool skipped = tries.rerun_result.outcome == RerunOutcome::skipped;
  const std::string transcript = skipped && !target.failures.empty()
                                     ? repro::stored_transcript(original, target.failures[0], database)
                                     : "";
  report::print(screen, repro::repro_outcome(target, tries, transcript, style));
  if (options.format == flags::Format::json)
    report::print(stdout, repro::repro_json(original, target, plan, tries, transcript));
  if (options.debug && !skipped && !tries.interrupted) open_debugger(repro);
  if (shrinks && tries.rerun_result.outcome == RerunOutcome::reproduced && !tries.interrupted)
    return write_bug_report(repro, options);
  if (shrinks) report::print(screen, "There is no failure to shrink.\n");
  return options.bisect ? bisect_code(tries) : plain_code(tries);
}

int repro(const flags::Flags& flags, const Options& options) {
  try {
    if (!options.script.empty() &&
        (options.debug || options.bisect || options.repeat > 0 || options.format == flags::Format::json))
      sys::fail<sys::UsageError>("--script runs nothing; leave out --debug, --repeat, --bisect and --format");
    if (options.debug && (options.bisect || options.format == flags::Format::json))
      sys::fail<sys::UsageError>("--debug opens the debugger; leave out --bisect and --format");
    if (!options.shrink.empty()) {
      if (options.debug || options.bisect || !options.script.empty())
        sys::fail<sys::UsageError>("--shrink writes a bug report; leave out --debug, --bisect and --script");
      if (fs::exists(options.shrink) && !(fs::is_directory(options.shrink) && fs::is_empty(options.shrink)))
        sys::fail("{} is in use; --shrink needs a new or empty directory", options.shrink);
    }
    return reproduce(flags, options);
  } catch (const std::exception& error) {
    if (!options.bisect) throw;
    complain(error);
    return kBisectAbort;
  }
}

}  // namespace

void add_repro(flags::Flags& program) {
  flags::Flags& flags = program.subcommand(
      "repro", "Run a failed job again here, debug it, measure it, bisect it or shrink it");
  auto& options = flags.keep<Options>();
  repro::LocalSetup& local = options.here.local;
  flags.option("RUN", "RUN", options.run,
               "An id, latest (the default), previous, last-green, branch=NAME, a run directory or its URL");
  flags.option("FILE", "FILE", options.choice.file,
               "The test file (default: the first that failed); arguments for runtest follow --");
  flags.passthrough(local.runtest_args);
  options.source.declare(flags);

  options.here.declare(flags, options.execution, "The job's toolchain; NAME=CC:CXX:FORTRAN also defines it");

  flags.command_line_only();
  flags.group("Which failure, and how (default: as in the run)");
  flags.option("--board", "BOARD", options.choice.board, "The job's target board");
  flags.option("--check", "NAME", options.choice.check, "Look only for the failure of this check");
  flags.option("--cflags", "FLAGS", options.cflags, "In place of the run's");
  // Here an empty value takes away the run's own.
  flags.may_be_empty("--cflags");
  flags.option("--timeout", "S", local.timeout, 1, "Limit for one debugger command");
  flags.option("--file-timeout", "S", local.file_timeout, 1, "Limit for one try");

  flags.group("What to do");
  flags.flag("--debug", options.debug, "Open the debugger, with the commands replayed up to the failing one");
  flags.option("--script", "PATH", options.script,
               "Only write a shell script that needs no dejaroc; - prints it");
  flags.option("--repeat", "N", options.repeat, 1, "Measure the failure rate in N tries");
  flags.flag("--bisect", options.bisect,
             "Exit as `git bisect run` wants, after as many tries as the flake rate needs");
  flags.option("--shrink", "DIR", options.shrink,
               "Cut the debugger's commands to the fewest that fail, and write a bug report there");
  flags.option("--time-limit", "S", options.time_limit, 1, "For the cutting (default: 300)");
  flags.option("-j,--jobs", "N", options.execution.workers, 1,
               "Workers for the cutting (default: the CPUs that this process may use)");
  flags.option("--out", "DIR", options.execution.out, "Where the repro is kept (default: .dejaroc/runs/ID)");
  flags::add_format_flag(flags, options.format);
  flags.action([&] {
    options.execution.database = options.source.database;
    return repro(flags, options);
  });
}

}  // namespace cli
