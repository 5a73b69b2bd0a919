#include "host/rocm_tree.h"

#include "host/inheritance.h"
#include "sys/machine.h"
#include "sys/process.h"

namespace host {
namespace {

struct Tree {
  fs::path root;
  std::string origin;
};

// A tree with the suite alone is broken. Under another debugger its GPU tests would all skip.
bool has_rocgdb(const fs::path& root) { return fs::exists(debugger_in(root)) || fs::exists(suite_in(root)); }

std::optional<Tree> find_tree(const fs::path& given) {
  if (!given.empty()) {
    if (!fs::is_directory(given)) sys::fail("--rocm {} is not a directory", given);
    return Tree{absolute_path(given), "--rocm"};
  }
  for (const char* name : {"OUTPUT_ARTIFACTS_DIR", "THEROCK_BIN_DIR", "ROCM_PATH"}) {
    const auto value = sys::variable(name);
    if (!value) continue;
    // Testing some other debugger in its place could give a green that means nothing.
    if (!fs::is_directory(*value))
      sys::fail("{} is {}, which is not a directory; correct or unset it", name, *value);
    const fs::path path = absolute_path(*value);
    return Tree{name == std::string_view("THEROCK_BIN_DIR") ? path.parent_path() : path, name};
  }
  if (has_rocgdb("/opt/rocm")) return Tree{"/opt/rocm", "/opt/rocm"};
  return std::nullopt;
}

void prepend(sys::Variables& variables, const std::string& name, const std::vector<fs::path>& directories) {
  sys::Strings parts(directories.begin(), directories.end());
  if (!variables[name].empty()) parts.push_back(variables[name]);
  variables[name] = sys::join(parts, ":");
}

// LLVM keeps its runtimes, such as the sanitizers', in a directory named for the target.
std::vector<fs::path> library_directories(const fs::path& root) {
  std::vector<fs::path> directories = {root / "lib", root / "llvm/lib", root / "lib/llvm/lib"};
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(root / "lib/llvm/lib", absent)) {
    if (sys::contains(entry.path().filename().native(), "-linux-")) directories.push_back(entry.path());
  }
  return directories;
}

// Without ROCM_PATH the suites turn to /opt/rocm. With it, compilers look for HIP nowhere else, so a tree
// that has only a debugger is not named.
void name_tree(const fs::path& root, sys::Variables& variables) {
  if (!fs::is_directory(root / "include/hip") || !variables.emplace("ROCM_PATH", root).second) return;
  // Clang does not find TheRock's device libraries from ROCM_PATH alone.
  const fs::path libraries = root / "lib/llvm/amdgcn/bitcode";
  if (!fs::exists(root / "amdgcn/bitcode") && fs::exists(libraries))
    variables.emplace("HIP_DEVICE_LIB_PATH", libraries);
}

}  // namespace

fs::path bundled_suite() { return fs::weakly_canonical(sys::data_directory() / "testsuites"); }

fs::path absolute_path(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Located locate(const Places& given) {
  const auto tree = given.look_for_tree || !given.rocm.empty() ? find_tree(given.rocm) : std::nullopt;
  Located found{.rocm = tree ? tree->root : fs::path()};
  const auto variables = attempt_variables({.rocm = found.rocm});
  if (!given.debugger.empty()) {
    found.debugger = sys::find_program(given.debugger, variables).value_or(given.debugger);
    found.debugger_origin = "--gdb";
  } else if (tree && (tree->origin != "ROCM_PATH" || has_rocgdb(tree->root))) {
    found.debugger = debugger_in(tree->root);
    found.debugger_origin = tree->origin;
  } else {
    found.debugger = sys::find_program("gdb", variables).value_or("");
    found.debugger_origin = "PATH";
  }
  if (!given.suite.empty()) {
    found.suite = absolute_path(given.suite);
    found.suite_origin = "--testsuite";
  } else if (tree && fs::exists(suite_in(tree->root))) {
    found.suite = suite_in(tree->root);
    found.suite_origin = tree->origin;
  } else {
    found.suite = bundled_suite();
    found.suite_origin = "bundled";
  }
  return found;
}

sys::Variables attempt_variables(const model::Settings& settings) {
  sys::Variables variables = divide_own_variables(settings).passed;
  variables.emplace("TERM", "dumb");
  if (const fs::path& root = settings.rocm; !root.empty()) {
    prepend(variables, "PATH", {root / "bin", root / "llvm/bin", root / "lib/llvm/bin"});
    prepend(variables, "LD_LIBRARY_PATH", library_directories(root));
    if (!sys::has(settings.unset_variables, "ROCM_PATH")) name_tree(root, variables);
  }
  for (const auto& [name, value] : settings.set_variables) variables[name] = value;
  return variables;
}

std::string require_debugger(const fs::path& debugger, const sys::Variables& variables) {
  if (debugger.empty())
    sys::fail("there is no gdb on PATH; install it (the package gdb), or give --gdb or --rocm");
  if (!sys::find_program(debugger, variables)) {
    sys::fail("the debugger {} is missing or not executable; give --gdb PATH or --rocm DIR", debugger);
  }
  const auto version = sys::capture({.argv = {debugger, "--version"}, .variables = variables}, 120);
  if (!version.ok()) sys::fail("the debugger {} does not start: it {}", debugger, version.complaint());
  // A wrapper, such as cuda-gdb's, may print lines of its own first.
  for (const auto line : sys::lines(version.text)) {
    if (line.starts_with("GNU gdb") || line.starts_with("NVIDIA")) return std::string(line);
  }
  return sys::first_line(version.text);
}

}  // namespace host
