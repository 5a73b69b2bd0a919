#include "doctor/tool_checks.h"

#include "host/rocm_tree.h"
#include "host/toolchains.h"

namespace doctor {
namespace {

using model::Diagnoses;
using model::Diagnosis;
using model::Severity;

constexpr double kTimeLimit = 120;
// The debugger is to stop at line 3 of each.
constexpr const char* kCSource = "int main(void) {\n  volatile int value = 0;\n  return value;\n}\n";
constexpr const char* kFortranSource =
    "program probe\n  integer :: value\n  value = 0\n  print *, value\nend program\n";

std::string last_line(std::string_view text) {
  const auto lines = sys::lines(sys::trim(text));
  return lines.empty() ? "" : sys::shorten(lines.back(), 200);
}

}  // namespace

ToolChecks::ToolChecks(const model::Settings& settings, sys::Variables variables)
    : settings_(settings), variables_(std::move(variables)) {
  variables_["TMPDIR"] = scratch_.path();
  sys::write_file(scratch_.path() / "probe.cc", kCSource);
  sys::write_file(scratch_.path() / "probe.f90", kFortranSource);
}

sys::Output ToolChecks::run(sys::Strings argv) const {
  return sys::capture({.argv = std::move(argv), .variables = variables_, .directory = scratch_.path()},
                      kTimeLimit);
}

sys::Output ToolChecks::debug(const sys::Strings& arguments) const {
  sys::Strings argv = {settings_.debugger, "-nx", "-batch"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return run(argv);
}

Diagnoses ToolChecks::debugger(const runner::ToolFault* start, const runner::ToolFault* python_fault,
                               Severity lack_of_gpu_support) {
  Diagnoses found;
  try {
    found.push_back(
        {Severity::ok, "debugger",
         fmt::format("{}: {}", settings_.debugger, host::require_debugger(settings_.debugger, variables_))});
  } catch (const sys::Error& error) {
    return {{Severity::problem, "debugger", error.what(), "check the path, and its libraries with ldd"}};
  }
  if (start != nullptr) return {{Severity::problem, "debugger", start->cause, start->cure}};
  debugger_starts_ = true;
  const auto python = debug({"-ex", "python import sys; print('version', sys.version.split()[0])"});
  if (python_fault != nullptr) {
    found.push_back({Severity::problem, "Python in GDB", python_fault->cause, python_fault->cure});
  } else if (python.ok() && last_line(python.text).starts_with("version ")) {
    found.push_back({Severity::ok, "Python in GDB", last_line(python.text)});
  } else {
    found.push_back({Severity::warning, "Python in GDB",
                     fmt::format("does not work: it {}", python.complaint()),
                     "install the libpython that the debugger was built for, and check PYTHONHOME"});
  }
  has_amd_dbgapi_ = sys::contains(debug({"--configuration"}).text, "--with-amd-dbgapi");
  debugs_gpus_ = has_amd_dbgapi_ || debug({"-ex", "help cuda"}).ok();
  if (debugs_gpus_) {
    found.push_back({Severity::ok, "amd-dbgapi",
                     has_amd_dbgapi_ ? "the debugger has it" : "not needed: this is cuda-gdb"});
  } else {
    found.push_back({lack_of_gpu_support, "amd-dbgapi", "the debugger lacks it, so GPU tests are skipped",
                     "give ROCgdb with --gdb or --rocm"});
  }
  return found;
}

Diagnosis ToolChecks::compiler(const std::string& subject, const std::string& command,
                               const std::string& source) const {
  constexpr Severity lack = Severity::warning;
  if (!host::program_of(command, variables_)) {
    return {lack, subject, fmt::format("{} is not on PATH", command),
            "install it, or choose others with --toolchain"};
  }
  sys::Strings argv = sys::shell_words(command);
  argv.insert(argv.end(), {"-g", source, "-o", "probe"});
  if (const auto built = run(argv); !built.ok()) {
    return {lack, subject, fmt::format("{} cannot build a program: it {}", command, built.complaint()),
            "install its runtime and development packages"};
  }
  if (!debugger_starts_) return {Severity::ok, subject, fmt::format("{} builds a program", command)};
  const auto stopped = debug({"-ex", fmt::format("break {}:3", source), "-ex", "run", "./probe"});
  if (sys::contains(stopped.text, "Breakpoint 1, ")) {
    return {Severity::ok, subject, fmt::format("{} builds a program that the debugger stops in", command)};
  }
  return {
      lack, subject,
      fmt::format("the debugger does not stop in a program from {}: {}", command, last_line(stopped.text)),
      "see the ptrace line; else the debugger may be too old for this compiler's DWARF"};
}

Diagnoses ToolChecks::other_languages(const model::Toolchain& toolchain) const {
  return {compiler(toolchain.name + " C++", toolchain.cxx, "probe.cc"),
          compiler(toolchain.name + " Fortran", toolchain.fortran, "probe.f90")};
}

Diagnosis ToolChecks::attaching() const {
  if (!debugger_starts_)
    return {Severity::warning, "attach", "not tried, since the debugger does not start", "mend that first"};
  // As in the suite, the process is the debugger's sibling and not its child.
  const auto attached =
      run({"sh", "-c", R"(sleep 100 & "$0" -nx -batch -p $! -ex 'print $pc' 2>&1)", settings_.debugger});
  if (sys::contains(attached.text, "$1 = "))
    return {Severity::ok, "attach", "the debugger can attach to a process"};
  return {Severity::warning, "attach",
          "the debugger cannot attach to a process: " + sys::first_line(attached.text),
          "see the ptrace and Yama lines"};
}

Diagnosis ToolChecks::gpu_compiler(const std::vector<model::Gpu>& gpus, Severity lack) const {
  const bool nvidia = !gpus.empty() && gpus[0].vendor == model::Vendor::nvidia;
  const std::string subject = nvidia ? "CUDA compiler" : "HIP compiler";
  // With no device to go by, any target shows whether the compiler works.
  const auto targets = gpus.empty() ? std::vector<model::Gpu>{{.target = "gfx90a"}} : gpus;
  const sys::Strings argv =
      host::gpu_probe_build(targets, settings_.hip_compiler, variables_, scratch_.path());
  if (argv.empty())
    return {lack, subject, "there is none on PATH",
            nvidia ? "install nvcc" : "install hipcc or amdclang++, or give --rocm"};
  const auto built = run(argv);
  if (built.ok())
    return {Severity::ok, subject, fmt::format("{} builds a kernel for {}", argv[0], gpu_kind(targets))};
  return {
      lack, subject,
      fmt::format("{} cannot build a kernel for {}: it {}", argv[0], gpu_kind(targets), built.complaint()),
      "install the device libraries for that target; the suite takes this for having no GPU"};
}

fs::path ToolChecks::gpu_probe() const {
  const fs::path program = scratch_.path() / "gpu-probe";
  return fs::exists(program) ? program : fs::path();
}

std::optional<Diagnosis> ToolChecks::xnack() const {
  const bool instrumented =
      (!settings_.rocm.empty() &&
       (fs::exists(settings_.rocm / "lib/asan") ||
        sys::contains(sys::read_if_there(settings_.rocm / "lib/libamdhip64.so", sys::kMegabyte),
                      "__asan_"))) ||
      sys::contains(sys::read_if_there(settings_.debugger), "__asan_init");
  if (!instrumented) return std::nullopt;
  if (variables_.contains("HSA_XNACK") && variables_.at("HSA_XNACK") == "1")
    return Diagnosis{Severity::ok, "HSA_XNACK", "is 1, as an ASan build needs"};
  return Diagnosis{Severity::warning, "HSA_XNACK",
                   "is not 1, but this is an ASan build, whose device code needs it", "export HSA_XNACK=1"};
}

}  // namespace doctor
