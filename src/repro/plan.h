#pragma once

#include "live/run_request.h"
#include "model/repro.h"
#include "repro/reproduction.h"

namespace repro {

// What the command line says about this machine. Each part that is set wins over the run's own.
struct LocalSetup {
  host::Places places;
  // As --toolchain takes them.
  sys::Strings toolchains;
  // The user named the board, so it is taken as it is.
  bool board_named = false;
  std::optional<std::string> cflags;
  std::optional<std::string> hip_compiler;
  std::optional<sys::Strings> launcher;
  sys::Strings runtest_args;
  // Added to those of the user's own run. Another's run has no say in what leaves this environment.
  sys::Strings passed_variables;
  int timeout = 0;
  int file_timeout = 0;
  std::optional<sys::Strings> gpus;
  std::optional<std::string> gpu_probe;
  fs::path lock_directory;
  fs::path scratch;
  sys::Strings unset_variables;
  // The job only names a toolchain and a board, and the suite need not have its file.
  bool any_file = false;
};

// A variable that says where a run was, or which devices it was granted, and is wrong at any other time.
bool is_of_the_moment(const std::string& variable);

// What may keep a repro from behaving as the original did.
std::vector<model::Difference> differences_here(const model::Run& original, const model::Run& repro);

// Whether this database started the run, in the directory that it was read from.
bool is_own_run(const model::JudgedRun& original, const fs::path& database);

// A run of the one job, with no retries, ready to start. The user's own run gives all its settings. Any
// other is data: it gives only what is inert, and its tools are found here by name. Throws a set-up error
// if the tools or the test are not here.
model::ReproPlan plan_repro(const model::Run& original, model::Provenance provenance,
                            const model::JobKey& job, const LocalSetup& local);

}  // namespace repro
