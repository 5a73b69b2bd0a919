#pragma once

#include "flags/flags.h"
#include "repro/plan.h"

namespace cli {

// Where the tools of an earlier run are on this machine, for the commands that run its jobs again.
struct LocalFlags {
  // `toolchain_help` is that of --toolchain.
  void declare(flags::Flags& flags, live::ExecutionOptions& execution, const std::string& toolchain_help);
  // Defaults from variables and the config file describe this machine. They stand in for what a foreign run
  // cannot give, but only a flag that was typed overrules the user's own run.
  repro::LocalSetup setup_for(const flags::Flags& flags, model::Provenance provenance,
                              const live::ExecutionOptions& execution) const;

  repro::LocalSetup local;
  sys::Strings toolchains;
  std::string hip_compiler;
  std::string launcher;
  sys::Strings gpus;
  std::string gpu_probe;
};

}  // namespace cli
