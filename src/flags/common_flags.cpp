#include "flags/common_flags.h"

namespace flags {

using Many = Flags::Many;

void add_format_flag(Flags& flags, Format& format) {
  flags.choice("--format", format, "How to print (default: text)");
}

void add_database_flag(Flags& flags, fs::path& database) {
  database = archive::kDefaultDatabase;
  flags.option("--db", "FILE", database,
               fmt::format("The database (default: {})", archive::kDefaultDatabase));
}

void add_place_flags(Flags& flags, host::Places& places) {
  flags.option("--testsuite", "DIR", places.suite,
               "The suite (default: the ROCm tree's, else the bundled one)");
  flags.option("--gdb", "PATH", places.debugger, "The debugger (default: the ROCm tree's, else gdb on PATH)");
  flags.option("--rocm", "DIR", places.rocm,
               "A ROCm tree (default: OUTPUT_ARTIFACTS_DIR, THEROCK_BIN_DIR, ROCM_PATH, /opt/rocm)");
}

void add_pass_env_flag(Flags& flags, sys::Strings& globs) {
  flags.options("--pass-env", "NAME,...", globs, Many::commas,
                "Environment variables that tests get besides the usual ones; globs work too");
}

void add_toolchain_flag(Flags& flags, sys::Strings& toolchains) {
  flags.options("--toolchain", "NAME,...", toolchains, Many::commas,
                "gcc, llvm, or NAME=CC:CXX:FORTRAN (default: gcc,llvm)");
}

void add_selection_flags(Flags& flags, live::RunRequest& request) {
  flags.options("TESTS", "TESTS", request.selection.tests, Many::following,
                "Files such as gdb.base/break.exp or just break, directories or globs (default: gdb.rocm "
                "gdb.dwarf2); arguments for runtest follow --");
  flags.passthrough(request.settings.runtest_args);
  flags.group("What to test");
  add_place_flags(flags, request.selection.places);
  add_toolchain_flag(flags, request.selection.toolchains);
  flags.options("--board", "BOARD", request.selection.boards, Many::repeated,
                "A target board, such as native-gdbserver; may be repeated (default: unix)");
  flags.option("--failed", "RUN", request.selection.failed_in, "Only the jobs that failed in that run");
  flags.option_or(
      "--changed", "[REF]", request.selection.changed_since, "HEAD",
      "Only the tests that git says were added or edited since REF (default: HEAD), or that use such a file");
  flags.option("--jobs-file", "FILE", request.selection.jobs_file,
               "Only these jobs, in the form that `list --format json` prints");
}

void add_build_flags(Flags& flags, model::Settings& settings) {
  flags.option("--cflags", "FLAGS", settings.cflags, "Added to every compile, as CFLAGS_FOR_TARGET");
  flags.option("--hip-compiler", "CMD", settings.hip_compiler,
               "The compiler of the suite's HIP programs, such as hipcc or amdclang++");
}

void add_attempt_flags(Flags& flags, live::RunRequest& request, std::string& launcher) {
  model::Settings& settings = request.settings;
  flags.option("-j,--jobs", "N", request.execution.workers, 1,
               "Workers (default: the CPUs that this process may use)");
  flags.option("--timeout", "S", settings.timeout, 1,
               "Limit for one debugger command (default: the suite's)");
  flags.option("--file-timeout", "S", settings.file_timeout, 1, "Limit for one attempt (default: 900)");
  flags.option("--launcher", "CMD", launcher, "Put before each runtest, such as 'srun --gpus 1'");
  add_pass_env_flag(flags, settings.passed_variables);
  flags.option("--scratch", "DIR", request.execution.scratch,
               "Where attempts work (default: TMPDIR); a launcher must see it");
}

void add_xfail_flag(Flags& flags, sys::Strings& files, const std::string& help) {
  flags.options("--xfail", "FILE", files, Many::repeated, help);
  flags.borrow_from_run("--xfail");
}

void add_gpu_flags(Flags& flags, live::RunRequest& request) {
  flags.group("GPUs");
  flags.choice("--gpu", request.selection.gpu, "Whether GPU jobs must run; off leaves them out");
  add_device_flags(flags, request.settings.gpu);
}

void add_device_flags(Flags& flags, model::GpuSettings& gpu) {
  flags.options("--gpus", "ID,...", gpu.devices, Many::commas,
                "The devices to use (default: all that are visible)");
  flags.option("--gpu-probe", "CMD", gpu.probe,
               "A shell command that succeeds if the visible device is healthy");
  flags.option("--gpu-probe-timeout", "S", gpu.probe_timeout, 1, "The probe's time limit (default: 30)");
  flags.option("--lock-dir", "DIR", gpu.lock_directory,
               "Where runs lease devices and ports (default: /tmp/dejaroc-locks)");
}

void add_cache_flags(Flags& flags, runner::CacheOptions& cache) {
  flags.group("The build cache");
  flags.option("--cache-dir", "DIR", cache.directory,
               "Where built test programs are kept (default: ~/.cache/dejaroc)");
  flags.option("--cache-size", "MB", cache.megabytes, 1, "Its size limit (default: 5000)");
  flags.flag("--no-cache", cache.off, "Build every test program, and keep none");
  flags.flag("--verify-cache", cache.verify,
             "Build what the cache has anyway, and fail a job if a byte differs");
}

void add_ci_flags(Flags& flags, live::RunRequest& request, sys::Strings& labels) {
  add_cache_flags(flags, request.execution.cache);
  flags.group("Records and CI");
  add_database_flag(flags, request.execution.database);
  flags.option("--out", "DIR", request.execution.out,
               "The run directory, new or empty (default: .dejaroc/runs/ID)");
  flags.options("--label", "KEY=VALUE", labels, Many::repeated, "Recorded with the run; may be repeated");
  flags.option("--history", "FILE", request.execution.history,
               "Durations and recent failures, read and updated; for a CI cache");
  flags.option("--baseline", "RUN", request.execution.baseline, "Mark the failures that this run had too");
  flags.choice("--fail-on", request.policy.fail_on,
               "With new, failures that the baseline has too fail nothing");
  flags.option("--deadline", "S", request.execution.deadline, "End within this time, reports included");
  add_upload_flags(flags, request.execution.upload);
}

void add_upload_flags(Flags& flags, archive::Destination& destination) {
  flags.option("--upload", "URL", destination.url,
               "Send the finished run to this server; a failure only warns");
  add_delivery_flags(flags, destination);
}

void add_delivery_flags(Flags& flags, archive::Destination& destination) {
  flags.option("--token-file", "FILE", destination.token_file,
               "Holds the server's token (default: the variable DEJAROC_TOKEN)");
  flags.option("--upload-retries", "N", destination.retries, 0,
               "Retries after a fault of the network or the server (default: 3)");
}

model::Labels parse_labels(const sys::Strings& pairs) {
  model::Labels labels;
  for (const auto& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos)
      sys::fail<sys::UsageError>("--label takes KEY=VALUE, not \"{}\"", pair);
    labels[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return labels;
}

int exit_code(model::Verdict verdict) {
  if (verdict == model::Verdict::pass) return kPass;
  return verdict == model::Verdict::fail ? kFail : kIncomplete;
}

}  // namespace flags
