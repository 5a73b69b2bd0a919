#pragma once

#include <map>

#include "model/attempt.h"

namespace model {

// Each compiler is a command, and may hold arguments.
struct Toolchain {
  std::string name;
  std::string cc;
  std::string cxx;
  std::string fortran;
  // The first line of the C compiler's --version.
  std::string version;
  // Compilers that are not installed; the files that need one are skipped.
  sys::Strings missing;

  bool operator==(const Toolchain&) const = default;
};

enum class CheckType { check, read1, readmore };
constexpr auto names_of(CheckType /*tag*/) { return std::array{"check", "check-read1", "check-readmore"}; }

// The ROCr debug agent's suite, which is one Python script and not DejaGnu's.
struct AgentSuite {
  std::string python;
  fs::path script;
  fs::path program_directory;

  bool operator==(const AgentSuite&) const = default;
};

struct GpuSettings {
  // Empty means all that are visible.
  sys::Strings devices;
  std::string probe;
  int probe_timeout = 30;
  bool probe_before_each_file = false;
  fs::path lock_directory = "/tmp/dejaroc-locks";
  // The launcher gives each attempt an emulated GPU of this kind.
  std::string emulated;

  bool operator==(const GpuSettings&) const = default;
};

// All that says how a job is run, so that a run can be resumed or repeated from its record.
struct Settings {
  fs::path suite;
  fs::path debugger;
  fs::path rocm;
  std::vector<Toolchain> toolchains;
  std::string hip_compiler;
  std::string cflags;
  sys::Strings runtest_args;
  CheckType check_type = CheckType::check;
  sys::Strings launcher;
  // Variables that attempts get besides the inherited ones, and those that they must not get.
  std::map<std::string, std::string> set_variables;
  sys::Strings unset_variables;
  // Names or globs of inherited variables that attempts get besides the usual ones.
  sys::Strings passed_variables;
  // Holds NAME.supp for each sanitizer that has suppressions.
  fs::path suppressions;
  // Per command; 0 leaves the suite's default.
  int timeout = 0;
  int retry_timeout = 30;
  int file_timeout = 900;
  int retries = 3;
  int retry_budget = 100;
  // The pause before a retry, times the number of the attempt that failed.
  double retry_delay = 0;
  bool keep_build_products = false;
  GpuSettings gpu;
  std::optional<AgentSuite> agent;

  bool is_dejagnu() const { return !agent; }

  bool operator==(const Settings&) const = default;
};

}  // namespace model
