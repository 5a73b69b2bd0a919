#pragma once

#include "model/settings.h"
#include "sys/environment.h"

namespace host {

// What the user gave; any may be empty.
struct Places {
  fs::path suite;
  std::string debugger;
  fs::path rocm;
  // Whether, with no `rocm`, the environment and /opt/rocm may supply a tree.
  bool look_for_tree = true;
};

struct Located {
  fs::path suite;
  fs::path debugger;
  fs::path rocm;
  // Where each came from, for the first lines of output: "--gdb", "OUTPUT_ARTIFACTS_DIR", "PATH", "bundled".
  std::string suite_origin;
  std::string debugger_origin;
};

// The debugger and suite from flags, else from a ROCm tree, else gdb on PATH and the bundled suite.
// The debugger is empty if there is none; require_debugger() says so.
Located locate(const Places& given);

fs::path bundled_suite();
inline fs::path debugger_in(const fs::path& rocm) { return rocm / "bin/rocgdb"; }
inline fs::path suite_in(const fs::path& rocm) { return rocm / "tests/rocgdb/gdb/testsuite"; }
// Absolute, with no trailing slash; links are kept, as a wrapper may depend on its name.
fs::path absolute_path(const fs::path& path);

// What all attempts get: the part of this process's variables that is passed, with the tree's programs first.
sys::Variables attempt_variables(const model::Settings& settings);

// The first line of its --version. Throws, with the cure, if it is missing or does not start.
std::string require_debugger(const fs::path& debugger, const sys::Variables& variables);

}  // namespace host
