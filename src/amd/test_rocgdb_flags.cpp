#include "amd/test_rocgdb_flags.h"

namespace amd {

void add_rocgdb_flags(flags::Flags& flags, RocgdbOptions& options) {
  using Many = flags::Flags::Many;
  live::RunRequest& request = options.request;
  model::Settings& settings = request.settings;
  request.selection.gpu = gpu::Mode::required;
  settings.retry_timeout = 100;
  flags.flag("--reuse", request.execution.reuse,
             "Take the earlier result of each job whose inputs have not changed");
  flags.option("--xfail", "FILE", options.accepted_list,
               "Accepted failures, beside the ignore list (default: dejaroc-xfail.json in the suite)");
  add_shared_flags(flags, options);

  flags.options("--tests", "ITEM", request.selection.tests, Many::following,
                "Files or directories (default: gdb.rocm gdb.dwarf2)");
  flags.flag("--gpu-tests", options.gpu_tests, "gdb.rocm");
  flags.flag("--cpu-tests", options.cpu_tests, "Every other gdb.* directory");
  flags.flag("--gpu-corefile-tests", options.gpu_corefile_tests, "gdb.rocm/runtime-core*.exp");
  flags.options("--toolchain", "gnu|llvm", request.selection.toolchains, Many::following,
                "One or both (default: both)");
  flags.option("--rocgdb-bin", "FILE", request.selection.places.debugger, "Default: ROOT/bin/rocgdb");
  flags.option("--testsuite-dir", "DIR", request.selection.places.suite,
               "Default: ROOT/tests/rocgdb/gdb/testsuite");
  flags.flag("--parallel", options.parallel, "Run files side by side");
  flags.option("-j,--jobs", "N", request.execution.workers, 1, "How many (default: the CPUs)");
  flags.option("-f,--fraction", "F", options.fraction, "Or this share of the CPUs");
  flags.option("--max-failed-retries", "N", settings.retries, 0, "Default: 3");
  flags.flag("--retry-ignored-tests", request.policy.retry_expected, "Also retry files on the ignore list");
  flags.option("--ignore-list-file", "FILE", options.ignore_list,
               "Default: rocgdb_ignore_list.json beside the script");
  flags.flag("--no-xfail", options.no_xfail, "Ignore nothing");
  flags.option("--output-ignore-list-file", "FILE", options.output_ignore_list,
               "Write the failures as an ignore list");
  flags.option("--default-timeout", "S", settings.timeout, 1, "Limit for one debugger command");
  flags.option("--retry-timeout,--timeout", "S", settings.retry_timeout, 1,
               "The same in a retry after a timeout (default: 100)");
  flags.option("--optimization", "FLAGS", settings.cflags, "Added to every compile");
  flags.option("--runtestflags", "STRING", options.runtestflags, "Arguments for runtest");
  // Empty is their default in AMD's script, and a workflow's matrix passes it on.
  flags.may_be_empty("--optimization");
  flags.may_be_empty("--runtestflags");
  flags.choice("--check-type", settings.check_type, "The suite's short-read or long-read mode");
  flags.flag("--quiet", options.quiet, "Print less");
  flags.flag("--group-results", options.group_results, "List results as a tree");
  flags.flag("--skip-failed-test-log,--dump-failed-test-log", options.skip_failed_test_log,
             "Do not print the logs of failing files");
  flags.flag("--one-by-one", options.one_by_one, "Run serially, and keep each file's log and status");
  flags.option("--one-by-one-log-dir", "DIR", options.one_by_one_log_directory,
               "Default: SUITE/one_by_one_logs");
  flags.option("--one-by-one-test-timeout", "S", settings.file_timeout, 1,
               "Limit for one file (default: 3600)");
  flags.flag("--timing", options.timing, "Write each file's time; implies --one-by-one");
  flags.option("--timing-log-file", "FILE", options.timing_log, "Default: SUITE/rocgdb_timing.log");
  flags.flag("--sanity-check", options.sanity_check,
             "Probe the GPUs before each file, and stop if one is sick");
  flags.option("--sanity-check-timeout", "S", settings.gpu.probe_timeout, 1, "Default: 10");
  flags.option("--emulate", "GPU", options.emulate,
               "Run each file under mirage: mi300x, mi350x, mi450x, or their gfx targets");
}

void check_rocgdb_flags(const flags::Flags& flags, const RocgdbOptions& options) {
  const std::vector<sys::Strings> exclusive = {
      {"--tests", "--gpu-tests", "--cpu-tests", "--gpu-corefile-tests"},
      {"--jobs", "--fraction"},
      {"--parallel", "--one-by-one"},
      {"--parallel", "--timing"}};
  for (sys::Strings group : exclusive) {
    std::erase_if(group, [&](const std::string& name) { return !flags.given(name); });
    if (group.size() > 1) sys::fail<sys::UsageError>("{} cannot be combined with {}", group[0], group[1]);
  }
  const auto needs = [&](const char* name, bool met, const char* what) {
    if (flags.given(name) && !met) sys::fail<sys::UsageError>("{} needs {}", name, what);
  };
  const bool one_by_one = options.one_by_one || options.timing;
  // One command line should serve hardware and the emulator, which ignores the sanity check.
  const bool emulated = !options.emulate.empty();
  needs("--jobs", options.parallel, "--parallel");
  needs("--fraction", options.parallel, "--parallel");
  needs("--fraction", options.fraction > 0 && options.fraction <= 1, "a value above 0 and up to 1");
  needs("--one-by-one-log-dir", one_by_one, "--one-by-one");
  needs("--one-by-one-test-timeout", one_by_one, "--one-by-one");
  needs("--timing-log-file", options.timing, "--timing");
  needs("--sanity-check", one_by_one || emulated, "--one-by-one, and cannot be combined with --parallel");
  needs("--sanity-check-timeout", options.sanity_check, "--sanity-check");
  for (const auto& name : options.request.selection.toolchains) {
    if (!sys::has(sys::Strings{"gnu", "gcc", "llvm"}, sys::lower(name))) {
      sys::fail<sys::UsageError>("--toolchain takes gnu and llvm, not \"{}\"", name);
    }
  }
}

}  // namespace amd
