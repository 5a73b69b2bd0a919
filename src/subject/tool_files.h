#pragma once

#include <set>

#include "model/settings.h"
#include "sys/environment.h"

// Which files a tool is made of. The tools are asked, since what is on PATH is often only a wrapper.
namespace subject {

struct DebuggerFiles {
  fs::path program;
  // The program and every library that it has loaded once it has started.
  std::set<fs::path> files;
  fs::path data_directory;
};

// Throws if the debugger will not say.
DebuggerFiles debugger_files(const fs::path& debugger, const sys::Variables& variables);

struct ToolchainFiles {
  // The drivers, and the compilers proper, assembler, linker and runtime libraries that they would use.
  std::set<fs::path> files;
  // One that would not say what it runs, if there is any.
  std::string silent_compiler;
};

ToolchainFiles toolchain_files(const model::Toolchain& toolchain, const sys::Variables& variables);

// The other scripts that a script names, and those that they name. They leave no trace in the program that
// they end by starting.
std::set<fs::path> scripts_behind(const fs::path& program, const sys::Variables& variables);

// Those of the programs that exist, with their shared libraries and the scripts behind them.
std::set<fs::path> with_libraries(const sys::Strings& programs, const sys::Variables& variables);

}  // namespace subject
