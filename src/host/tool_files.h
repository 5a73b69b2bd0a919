#pragma once

#include <set>

#include "model/settings.h"
#include "sys/environment.h"

// Which files a tool is made of. The tools are asked, since what is on PATH is often only a wrapper.
namespace host {

struct DebuggerFiles {
  // The program and every library that it has loaded once it has started.
  std::set<fs::path> files;
  fs::path data_directory;
};

// Throws if the debugger will not say.
DebuggerFiles debugger_files(const fs::path& debugger, const sys::Variables& variables);

// The drivers, and the compilers proper, assembler, linker and runtime libraries that they would use.
std::set<fs::path> toolchain_files(const model::Toolchain& toolchain, const sys::Variables& variables);

// Those of the programs that exist, with their shared libraries.
std::set<fs::path> with_libraries(const sys::Strings& programs, const sys::Variables& variables);

}  // namespace host
