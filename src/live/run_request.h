#pragma once

#include "archive/find_run.h"
#include "archive/remote.h"
#include "gpu/mode.h"
#include "host/rocm_tree.h"
#include "runner/build_cache.h"

namespace live {

// Which jobs there are.
struct Selection {
  host::Places places;
  sys::Strings tests;
  sys::Strings toolchains = {"gcc", "llvm"};
  // --target_board among the arguments for runtest wins over these.
  sys::Strings boards = {"unix"};
  gpu::Mode gpu = gpu::Mode::automatic;
  // Only what failed in this RUN.
  std::string failed_in;
  // Only the tests that a change since this commit bears on.
  std::string changed_since;
  // Only the jobs that this file lists.
  fs::path jobs_file;
};

// How this process goes about a run. None of it bears on what the results mean, so none of it is recorded.
struct ExecutionOptions {
  fs::path database = archive::kDefaultDatabase;
  // The RUN that is the baseline. The run records which one that was, and not where it lies.
  std::string baseline;
  fs::path out;
  fs::path history;
  fs::path scratch;
  runner::CacheOptions cache;
  // 0 means as many as there are usable CPUs.
  int workers = 0;
  // Seconds from the start of the process; 0 means none.
  double deadline = 0;
  bool fail_fast = false;
  bool reuse = false;
  archive::Destination upload;
};

// All that a command line can say about a run. `dejaroc run` and test_rocgdb fill it from different flags.
struct RunRequest {
  Selection selection;
  // The planning fills in the suite, debugger, tree and toolchains.
  model::Settings settings;
  model::Policy policy;
  std::vector<fs::path> xfail_files;
  // Whether, with no files, the database's default list applies.
  bool stored_expectations = true;
  model::Labels labels;
  ExecutionOptions execution;
};

}  // namespace live
