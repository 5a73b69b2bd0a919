// AMD's test_rocgdb.py as a second set of flags, a policy and a console layout over the same runner.

#include <sys/resource.h>

#include "amd/argparse.h"
#include "amd/commands.h"
#include "amd/emulation.h"
#include "amd/files.h"
#include "amd/layout.h"
#include "amd/test_rocgdb_flags.h"
#include "dejagnu/long_logs.h"
#include "dejagnu/runtest.h"
#include "dejagnu/suite.h"
#include "doctor/doctor.h"
#include "gpu/devices.h"
#include "live/execute_run.h"
#include "live/plan_run.h"
#include "report/console.h"
#include "report/github.h"
#include "report/output.h"
#include "report/progress.h"
#include "report/wording.h"
#include "runner/evidence.h"
#include "sys/machine.h"
#include "sys/mapped_file.h"
#include "sys/user_file.h"
#include "xfail/expectations.h"

namespace amd {
namespace {

void say(std::string_view text) { report::print(stderr, text); }
void warn(std::string_view text) {
  if (!text.empty()) say(fmt::format("[!] {}\n", sys::printable(text)));
}

void choose_places(RocgdbOptions& options, const fs::path& script) {
  host::Places& places = options.request.selection.places;
  places.look_for_tree = false;
  places.rocm = find_root(options, script, "tests/rocgdb");
  if (places.rocm.empty() && !places.suite.empty()) {
    const fs::path above = host::absolute_path(places.suite / "../../../..");
    if (host::suite_in(above) == host::absolute_path(places.suite)) places.rocm = above;
  }
  const auto bin = sys::variable("THEROCK_BIN_DIR");
  if (places.debugger.empty() && bin && !options.try_rocm_path)
    places.debugger = host::absolute_path(fs::path(*bin) / "rocgdb");
  if (places.rocm.empty() && (places.suite.empty() || places.debugger.empty())) {
    sys::fail(
        "no ROCm tree was found; set OUTPUT_ARTIFACTS_DIR, use --try-rocm-path, or give --rocgdb-bin and "
        "--testsuite-dir");
  }
  if (places.suite.empty()) places.suite = host::suite_in(places.rocm);
  if (places.debugger.empty()) places.debugger = host::debugger_in(places.rocm);
}

// A team may start this from anywhere and leave its own files where AMD's script was.
fs::path beside_script(const RocgdbOptions& options, const fs::path& script, const char* name) {
  const fs::path& root = options.request.selection.places.rocm;
  const fs::path here = script.parent_path() / name;
  return fs::exists(here) || root.empty() ? here : root / "tests/rocgdb" / name;
}

void choose_tests(RocgdbOptions& options) {
  live::Selection& selection = options.request.selection;
  if (options.gpu_tests) selection.tests = {"gdb.rocm"};
  if (options.gpu_corefile_tests) selection.tests = {"gdb.rocm/runtime-core*.exp"};
  if (options.cpu_tests) {
    selection.tests = dejagnu::test_directories(host::absolute_path(selection.places.suite));
    std::erase(selection.tests, "gdb.rocm");
  }
}

void choose_ignore_list(RocgdbOptions& options, const fs::path& script) {
  if (options.no_xfail) return;
  auto& files = options.request.xfail_files;
  files = {sys::data_directory() / "xfail/clang.json"};
  if (options.accepted_list.empty())
    options.accepted_list = options.request.selection.places.suite / "dejaroc-xfail.json";
  const fs::path usual = beside_script(options, script, "rocgdb_ignore_list.json");
  if (options.ignore_list.empty() && !fs::exists(usual))
    return warn(fmt::format(
        "Ignore list file not found: {}; only the files that clang cannot build are ignored", usual));
  files.push_back(options.ignore_list.empty() ? usual : options.ignore_list);
}

void choose_workers(RocgdbOptions& options) {
  int& workers = options.request.execution.workers;
  if (!options.parallel) workers = 1;
  if (options.fraction > 0) workers = std::max(1, static_cast<int>(sys::usable_cpus() * options.fraction));
  if (options.emulate.empty() || !options.parallel) return;
  const EmulatedWorkers emulated =
      emulated_workers(workers, sys::usable_cpus(), static_cast<double>(sys::usable_memory()) / (1U << 30U));
  workers = emulated.count;
  warn(emulated.warning);
}

void set_up_sanity_check(const flags::Flags& flags, model::GpuSettings& gpu) {
  gpu.probe_before_each_file = true;
  if (!flags.given("--sanity-check-timeout") && !flags.given("--gpu-probe-timeout")) gpu.probe_timeout = 10;
  // With no GPU to be found, the probe must still be tried, and fail.
  if (gpu.devices.empty() && gpu::visible_gpus(sys::own_variables()).empty()) gpu.devices = {"0"};
}

// `dejaroc run` leaves the limit alone, as make check does: some checks' names depend on it.
void allow_core_dumps() {
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_CORE, &limit);
}

void complete_request(const flags::Flags& flags, RocgdbOptions& options, const fs::path& script) {
  live::RunRequest& request = options.request;
  model::Settings& settings = request.settings;
  apply_script_policy(options);
  allow_core_dumps();
  settings.runtest_args = sys::shell_words(options.runtestflags);
  choose_places(options, script);
  if (!options.emulate.empty()) {
    set_up_emulation(options.emulate, request.selection.places.rocm, settings);
    if (options.sanity_check) warn("--emulate ignores --sanity-check: each file gets a fresh GPU");
  } else if (options.sanity_check) {
    set_up_sanity_check(flags, settings.gpu);
  }
  choose_workers(options);
  choose_tests(options);
  choose_ignore_list(options, script);
  request.xfail_files.push_back(sys::data_directory() / "xfail/rocgdb-skips.json");
  // AMD's script names amdclang++, under a name that a suite for hipcc does not read.
  settings.hip_compiler =
      dejagnu::is_written_for_hipcc(request.selection.places.suite) ? "hipcc" : "amdclang++";
  settings.suppressions = beside_script(options, script, "sanitizers");
  settings.set_variables["HSA_COREDUMP_PATTERN"] = "gpucore.%p";
  if (const auto python = sys::variable("pythonLocation")) settings.set_variables["PYTHONHOME"] = *python;
  // Found out now, and not after an hour of tests.
  for (const auto& output : {options.output_ignore_list, options.timing_log}) {
    if (!output.empty()) sys::require_writable(output);
  }
}

// A list that is not there yet is in the run all the same, so that accepting adds only the new entries to it.
model::ExpectationList accepted_failures(const fs::path& file) {
  return fs::exists(file) ? xfail::read_list_file(file)
                          : model::ExpectationList{.name = file.stem(), .version = "none", .source = file};
}

// AMD's script lets these pass, so a team that switches may find many at once.
std::string how_to_accept(const RocgdbOptions& options, const model::JudgedRun& judged) {
  sys::Strings words = {"dejaroc", "xfail", "accept", judged.directory, "--xfail", options.accepted_list};
  const size_t bare = words.size();
  for (const auto kind : {model::Kind::build, model::Kind::sanitizer}) {
    const bool has_it = std::ranges::any_of(judged.judgement.jobs, [&](const model::JobResult& job) {
      return job.fails_run && std::ranges::any_of(job.failures, [&](auto& one) {
               return one.unexpected() && one.failure->kind == kind;
             });
    });
    if (has_it) words.insert(words.end(), {"--signature", fmt::format("{}:", name_of(kind))});
  }
  if (words.size() == bare || options.no_xfail) return {};
  words.insert(words.end(), {"--reason", "known when we switched to dejaroc", "--yes"});
  return fmt::format(
      "\n[!] Build failures and sanitizer reports fail the run. To accept those above:\n      {}\n",
      sys::printable(sys::shell_line(words)));
}

void print_results(const RocgdbOptions& options, const model::JudgedRun& judged) {
  constexpr size_t kLongestPrinted = 400'000;
  const model::JobResults failed = judge::with_status(judged.judgement, model::Status::failed);
  for (const auto* job : options.skip_failed_test_log ? model::JobResults() : failed) {
    model::Attempt attempt{.failures = job->deciding->failures};
    const sys::MappedFile whole(judged.directory / log_of(*job->deciding));
    const std::string log = dejagnu::cut_around_failures(whole.text(), attempt, kLongestPrinted);
    say(section("Contents of gdb.log: " + sys::printable(label_of(job->key()))) +
        report::quoted(log, "", log.size()));
  }
  say(analysis(judged.judgement, options.group_results ? Listing::grouped : Listing::flat));
  if (!failed.empty()) {
    say(section("WHY THEY FAILED") + report::changes_text(judged) +
        report::failures_text(judged, report::Style::of(stderr)) + how_to_accept(options, judged));
  } else {
    say(report::changes_text(judged));
  }
  if (!judged.findings.cut_off.empty()) say(section("CUT OFF") + report::cut_offs_text(judged));
  if (judged.judgement.verdict == model::Verdict::incomplete && !judged.findings.skipped.empty())
    say(section("WHY THEY WERE SKIPPED") + report::skips_text(judged));
  say(final_status(judged));
}

void leave_files(const RocgdbOptions& options, const model::JudgedRun& judged) {
  leave_sum_and_log(judged);
  if (!options.output_ignore_list.empty()) write_ignore_list(judged.judgement, options.output_ignore_list);
  if (!options.timing) return;
  const fs::path usual = output_directory(judged.run, judged.directory) / "rocgdb_timing.log";
  sys::save_user_file(options.timing_log.empty() ? usual : options.timing_log,
                      timing_log_text(judged.judgement));
}

int run(const flags::Flags& flags, RocgdbOptions& options, const fs::path& script) {
  check_rocgdb_flags(flags, options);
  live::watch_deadline(options.request.execution, flags::kFail);
  complete_request(flags, options, script);
  live::PlannedRun planned = live::plan_run(options.request);
  if (!options.no_xfail) planned.run.expectations.push_back(accepted_failures(options.accepted_list));
  const model::Run header{.settings = planned.run.settings, .policy = planned.run.policy};

  report::GithubStep github(stderr);
  report::ProgressView progress(stderr, options.quiet ? report::ProgressView::Verbosity::quiet
                                                      : report::ProgressView::Verbosity::normal);
  fs::path directory;
  fs::path& logs = options.one_by_one_log_directory;
  const live::RunObserver observer{
      .started =
          [&](const model::Run& run, const fs::path& run_directory) {
            directory = run_directory;
            if (logs.empty()) logs = output_directory(run, directory) / "one_by_one_logs";
            say(report::run_heading(run, "", "") +
                fmt::format("\n{}Running {} on {}\n", doctor::start_notices(run.settings),
                            sys::count_of(run.plan.size(), "job"),
                            sys::count_of(run.environment.workers, "worker")));
          },
      .listener =
          [&](const model::Event& event) {
            progress.show(event);
            const auto* finished = std::get_if<model::AttemptFinished>(&event);
            if (finished != nullptr && (options.one_by_one || options.timing))
              leave_attempt_log(header, directory, *finished->attempt, logs);
            if (finished != nullptr && !finished->attempt->complete && !options.emulate.empty())
              warn(clean_up_emulator(header.settings));
            if (std::holds_alternative<model::GpuFellSick>(event) &&
                header.settings.gpu.probe_before_each_file) {
              sys::save_user_file(logs / "dmesg.log", runner::kernel_log());
              say(fmt::format("[X] System has become unreliable; the kernel's log is in {}\n",
                              sys::printable((logs / "dmesg.log").native())));
            }
          },
      .concluded =
          [&](const model::JudgedRun& judged) {
            progress.finish();
            print_results(options, judged);
            github.publish(judged);
            if (!options.emulate.empty()) warn(clean_up_emulator(header.settings));
            leave_files(options, judged);
            return script_exit_code(options, judged.judgement.verdict);
          }};
  return script_exit_code(
      options,
      live::execute_run(std::move(planned.run), options.request.execution, observer).judgement.verdict);
}

}  // namespace

int test_rocgdb(const sys::Strings& arguments, const fs::path& script) {
  flags::Program program(
      "test_rocgdb", "Runs ROCgdb's testsuite under GCC and LLVM, with the flags of AMD's test_rocgdb.py.",
      flags::Program::ConfigFile::ignored);
  RocgdbOptions options;
  add_rocgdb_flags(program, options);
  program.action([&] { return run(program, options, script); });
  return program.run(as_argparse_reads(arguments, program.outline().front().flags));
}

}  // namespace amd
