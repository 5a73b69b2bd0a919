#pragma once

#include "amd/options.h"

namespace amd {

// The flags of AMD's test_rocgdb.py, as typed.
struct RocgdbOptions : SharedOptions {
  bool gpu_tests = false;
  bool cpu_tests = false;
  bool gpu_corefile_tests = false;
  bool parallel = false;
  double fraction = 0;
  fs::path ignore_list;
  fs::path accepted_list;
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

void add_rocgdb_flags(flags::Flags& flags, RocgdbOptions& options);
// Throws sys::UsageError for flags that conflict, or that need another.
void check_rocgdb_flags(const flags::Flags& flags, const RocgdbOptions& options);

}  // namespace amd
