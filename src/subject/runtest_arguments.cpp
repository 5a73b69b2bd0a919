#include "subject/runtest_arguments.h"

#include <utility>

#include "host/rocm_tree.h"
#include "host/toolchains.h"

namespace subject {
namespace {

// runtest knows an option by its first letters, and takes one dash for two.
struct Refusal {
  const char* glob;
  const char* cure;
};
constexpr std::array kRefusals = {
    Refusal{"--ou*", "give --out DIR"},
    Refusal{"--ob*", "each attempt has a directory of its own; give --scratch DIR"},
    Refusal{"--m*", "the results go to the run directory"},
    Refusal{"--sr*", "give --testsuite DIR"},
    Refusal{"srcdir", "give --testsuite DIR"},
    Refusal{"outdir", "give --out DIR"},
    Refusal{"objdir", "each attempt has a directory of its own; give --scratch DIR"},
    Refusal{"--di*", "name the directory among the tests"},
    Refusal{"*.exp", "name the file among the tests"},
    Refusal{"--loc*", "dejaroc writes site.exp; name your own file in the variable DEJAGNU"},
    Refusal{"--g*", "name the file in the variable DEJAGNU"},
    Refusal{"--vers*", "it runs no test"},
    Refusal{"--V", "it runs no test"},
    Refusal{"--he*", "it runs no test"},
    Refusal{"GDB_PARALLEL", "dejaroc sets it; give --jobs N"},
    Refusal{"GDB_LOCK_DIR", "dejaroc grants the suite's locks"},
    Refusal{"DEJAROC_*", "it is dejaroc's own"}};

void set_compiler(model::Settings& settings, const std::string& name, const std::string& command,
                  std::string model::Toolchain::*field) {
  if (settings.toolchains.size() != 1) {
    sys::fail<sys::UsageError>(
        "{}= would give every toolchain the same compiler; choose one with --toolchain, or define your own "
        "as NAME=CC:CXX:FORTRAN",
        name);
  }
  settings.toolchains[0].*field = host::with_absolute_program(command);
}

// False if the name stands for no setting.
bool take_setting(model::Settings& settings, const std::string& name, const std::string& value) {
  static const std::map<std::string, std::string model::Toolchain::*> compilers = {
      {"CC_FOR_TARGET", &model::Toolchain::cc},
      {"CXX_FOR_TARGET", &model::Toolchain::cxx},
      {"F77_FOR_TARGET", &model::Toolchain::fortran},
      {"F90_FOR_TARGET", &model::Toolchain::fortran}};
  const bool is_debugger = name == "GDB" || name == "TOOL_EXECUTABLE" || name.starts_with("--tool_exec");
  const bool is_tool = name.starts_with("--to") && !name.starts_with("--tool_opt") && !is_debugger;
  if (name == "GDBSERVER" && sys::trim(value).empty())
    sys::fail<sys::UsageError>("runtest's GDBSERVER is empty; give it a value, or leave it out");
  const bool is_hip_compiler = name == "HIP_COMPILER_FOR_TARGET" || name == "HIPCC_FOR_TARGET";
  if (!is_debugger && !is_tool && !compilers.contains(name) && !is_hip_compiler) return false;
  if (sys::trim(value).empty())
    sys::fail<sys::UsageError>("runtest's {} is empty; give it a value, or leave it out", name);
  if (is_debugger) {
    settings.debugger = sys::find_program(value, host::attempt_variables(settings)).value_or(value);
  } else if (is_tool) {
    if (value != "gdb") sys::fail<sys::UsageError>("runtest's {} can only be gdb, and not {}", name, value);
  } else if (compilers.contains(name)) {
    set_compiler(settings, name, value, compilers.at(name));
  } else {
    settings.hip_compiler = value;
  }
  return true;
}

}  // namespace

void settle_runtest_arguments(model::Settings& settings) {
  const sys::Strings arguments = std::exchange(settings.runtest_args, {});
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const size_t equals = word.find('=');
    std::string name = word.substr(0, equals);
    if (name.starts_with('-') && !name.starts_with("--")) name.insert(0, "-");
    // A bare word is the value of an option, or a test file, which the selection refuses.
    const bool is_named = name.starts_with('-') || equals != std::string::npos;
    for (const auto& [glob, cure] : kRefusals) {
      if (is_named && sys::glob_matches(glob, name))
        sys::fail<sys::UsageError>("{} cannot be an argument for runtest: {}", word, cure);
    }
    const bool value_follows = equals == std::string::npos && i + 1 < arguments.size();
    const std::string value = value_follows                 ? arguments[i + 1]
                              : equals == std::string::npos ? ""
                                                            : word.substr(equals + 1);
    if (is_named && take_setting(settings, name, value)) {
      i += value_follows ? 1 : 0;
    } else {
      settings.runtest_args.push_back(word);
      // Its value is the debugger's flags, whatever they look like.
      if (name.starts_with("--tool_opt") && value_follows) settings.runtest_args.push_back(arguments[++i]);
    }
  }
  // Attempts run in directories of their own.
  settings.hip_compiler = host::with_absolute_program(settings.hip_compiler);
}

}  // namespace subject
