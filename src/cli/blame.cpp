#include "blame/blame.h"

#include "blame/report.h"
#include "cli/commands.h"
#include "cli/local_flags.h"
#include "cli/run_argument.h"
#include "flags/common_flags.h"
#include "live/publish.h"
#include "report/json_values.h"
#include "report/output.h"
#include "store/earlier_runs.h"
#include "sys/signals.h"

namespace cli {
namespace {

constexpr double kUsualTimeLimit = 3600;

struct Options {
  std::string run = "latest";
  std::string good_run;
  RunSource source;
  LocalFlags here;
  host::Places good_places;
  sys::Strings good_toolchains;
  live::ExecutionOptions execution{.deadline = kUsualTimeLimit};
  bool quiet = false;
  flags::Format format = flags::Format::text;
};

// Nothing if there is none, and flags name the good side.
std::optional<model::JudgedRun> good_run_for(const model::JudgedRun& bad, const Options& options) {
  store::ComparedRun compared = store::compared_run(bad.run);
  if (!options.good_run.empty()) return options.source.load(options.good_run, compared);
  for (const auto& job : bad.judgement.jobs) {
    if (job.status != model::Status::failed) compared.jobs.erase(job.key());
  }
  if (fs::exists(options.source.database)) {
    const auto database = store::Database::for_reading(options.source.database);
    for (const auto likeness : {store::Likeness::same_configuration, store::Likeness::any_other}) {
      if (const auto id = store::earlier_run(database, compared, store::Wanted::green, likeness))
        return options.source.load(*id);
    }
  }
  const host::Places& places = options.good_places;
  if (places.rocm.empty() && places.debugger.empty() && places.suite.empty() &&
      options.good_toolchains.empty()) {
    sys::fail(
        "no green run is known before {}; give --good RUN, or name the good side with --good-rocm, "
        "--good-gdb, "
        "--good-testsuite or --good-toolchain",
        bad.run.id);
  }
  return std::nullopt;
}

std::vector<model::Blame> experiment(const flags::Flags& flags, const Options& options,
                                     const model::JudgedRun& bad, std::FILE* screen) {
  const auto origin_of = [&](const model::JudgedRun* judged) {
    const bool is_own = judged != nullptr && repro::is_own_run(*judged, options.source.database);
    return blame::Origin{judged, is_own ? model::Provenance::own : model::Provenance::foreign};
  };
  const std::optional<model::JudgedRun> good_run = good_run_for(bad, options);
  if (good_run && good_run->run.id == bad.run.id)
    sys::fail("the good run {} is the one that is being blamed", bad.run.id);
  blame::Origin origin = origin_of(&bad);
  origin.local = options.here.setup_for(flags, origin.provenance, options.execution);
  blame::Origin good = origin_of(good_run ? &*good_run : nullptr);
  good.local = origin.local;
  good.local.places = options.good_places;
  good.local.places.look_for_tree = false;
  good.local.toolchains = options.good_toolchains;
  report::print(screen,
                sys::printable(fmt::format("Blaming run {}{}", bad.run.id,
                                           good_run ? ", against the good run " + good_run->run.id : "")) +
                    "\n");
  return blame::find_blame(good, origin, options.execution, [&](const model::Trial& trial) {
    if (!options.quiet) report::print(screen, "  " + blame::trial_line(trial));
  });
}

int blame_run(const flags::Flags& flags, Options& options) {
  options.execution.database = options.source.database;
  std::FILE* screen = options.format == flags::Format::json ? stderr : stdout;
  model::JudgedRun bad = options.source.load(options.run);
  if (bad.findings.problems.empty()) {
    report::print(screen, sys::printable(fmt::format("No job failed in run {}, so there is nothing to blame.",
                                                     bad.run.id)) +
                              "\n");
  } else {
    bad.run.blame = experiment(flags, options, bad, screen);
    if (sys::stop_requested()) {
      report::print(screen, "Interrupted; nothing is stored.\n");
      return flags::kIncomplete;
    }
    report::print(screen, blame::blame_text(bad.run.blame, report::Style::of(screen)));
    live::publish_blame(bad, options.execution);
  }
  if (options.format == flags::Format::json)
    report::print(stdout,
                  codec::dump({{"format", 1}, {"run", bad.run.id}, {"causes", report::blame_json(bad.run)}},
                              codec::Layout::indented));
  return flags::kPass;
}

}  // namespace

void add_blame(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("blame", "Find by experiment which change made a run red");
  auto& options = flags.keep<Options>();
  flags.option("RUN", "RUN", options.run,
               "The red run: an id, latest (the default), branch=NAME, a run directory or its URL");
  flags.passthrough(options.here.local.runtest_args);
  options.source.declare(flags);
  flags.option("-j,--jobs", "N", options.execution.workers, 1,
               "Workers (default: the CPUs that this process may use)");
  flags.option("--time-limit", "S", options.execution.deadline,
               "What is not settled by then is unknown (default: 3600)");
  flags.flag("-q,--quiet", options.quiet, "No line for each trial");
  flags::add_format_flag(flags, options.format);
  options.here.declare(flags, options.execution,
                       "Defines a toolchain of the red run, as NAME=CC:CXX:FORTRAN");

  flags.group("The good side (default: as in its run)");
  flags.option("--good", "RUN", options.good_run, "The good run (default: the last green one)");
  flags.option("--good-rocm", "DIR", options.good_places.rocm, "Its ROCm tree");
  flags.option("--good-gdb", "PATH", options.good_places.debugger, "Its debugger");
  flags.option("--good-testsuite", "DIR", options.good_places.suite, "Its suite");
  flags.options("--good-toolchain", "NAME,...", options.good_toolchains, flags::Flags::Many::commas,
                "Its compilers: gcc, llvm, or NAME=CC:CXX:FORTRAN");
  flags.action([&] { return blame_run(flags, options); });
}

}  // namespace cli
