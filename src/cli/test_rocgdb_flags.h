#pragma once

#include "cli/amd_common.h"

namespace cli {

// The flags of AMD's test_rocgdb.py, as typed.
struct RocgdbOptions : AmdOptions {
  bool gpu_tests = false;
  bool cpu_tests = false;
  bool gpu_corefile_tests = false;
  bool parallel = false;
  double fraction = 0;
  fs::path ignore_list;
  bool no_xfail = false;
  fs::path output_ignore_list;
  std::string runtestflags;
  bool quiet = false;
  bool group_results = false;
  bool skip_failed_test_log = false;
  bool one_by_one = false;
  fs::path one_by_one_log_directory;
  bool timing = false;
  fs::path timing_log;
  bool sanity_check = false;
  std::string emulate;
};

void add_rocgdb_flags(Flags& flags, RocgdbOptions& options);
// Throws sys::UsageError for flags that conflict, or that need another.
void check_rocgdb_flags(const Flags& flags, const RocgdbOptions& options);

}  // namespace cli
