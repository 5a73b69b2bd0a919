#include "cli/local_flags.h"

#include "flags/common_flags.h"

namespace cli {

void LocalFlags::declare(flags::Flags& flags, live::ExecutionOptions& execution,
                         const std::string& toolchain_help) {
  flags.group("Where things are here");
  flags::add_place_flags(flags, local.places);
  flags.options("--toolchain", "NAME", toolchains, flags::Flags::Many::commas, toolchain_help);
  flags.option("--hip-compiler", "CMD", hip_compiler,
               "The compiler of the suite's HIP programs, such as hipcc or amdclang++");
  flags.option("--launcher", "CMD", launcher, "Put before runtest and the debugger, such as 'srun --gpus 1'");
  flags::add_pass_env_flag(flags, local.passed_variables);
  flags.option("--scratch", "DIR", execution.scratch,
               "Where the test works (default: TMPDIR); a launcher must see it");
  flags.options("--gpus", "ID,...", gpus, flags::Flags::Many::commas, "The devices to choose from");
  flags.option("--gpu-probe", "CMD", gpu_probe, "Succeeds if the visible device is healthy");
  flags.option("--lock-dir", "DIR", local.lock_directory, "Where runs lease devices and ports");
  flags::add_cache_flags(flags, execution.cache);
  // Here an empty value takes away the run's own.
  flags.may_be_empty("--launcher");
}

repro::LocalSetup LocalFlags::setup_for(const flags::Flags& flags, model::Provenance provenance,
                                        const live::ExecutionOptions& execution) const {
  const auto counts = [&](const char* name) {
    return provenance == model::Provenance::own ? sys::has(flags.typed(), name) : flags.given(name);
  };
  repro::LocalSetup setup = local;
  if (!counts("--testsuite")) setup.places.suite.clear();
  if (!counts("--gdb")) setup.places.debugger.clear();
  if (!counts("--rocm")) setup.places.rocm.clear();
  if (!counts("--lock-dir")) setup.lock_directory.clear();
  if (counts("--toolchain")) setup.toolchains = toolchains;
  if (counts("--hip-compiler")) setup.hip_compiler = hip_compiler;
  if (counts("--launcher")) setup.launcher = sys::shell_words(launcher);
  if (counts("--gpus")) setup.gpus = gpus;
  if (counts("--gpu-probe")) setup.gpu_probe = gpu_probe;
  setup.scratch = execution.scratch;
  return setup;
}

}  // namespace cli
