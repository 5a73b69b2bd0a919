#pragma once

#include "model/settings.h"
#include "sys/environment.h"

namespace host {

// Reads "gcc", "llvm", or a definition "NAME=CC[:CXX[:FORTRAN]]". Nothing is run or required.
std::vector<model::Toolchain> name_toolchains(const sys::Strings& specifications,
                                              const sys::Variables& variables);

// Fills in the version and what is missing. Throws, with the cure, if the C compiler is missing or broken.
void examine_toolchain(model::Toolchain& toolchain, const sys::Variables& variables);

// The program that a compiler command starts.
std::optional<fs::path> program_of(const std::string& command, const sys::Variables& variables);

// The command that compiles a HIP source, or for NVIDIA a CUDA source; empty if there is no such compiler.
enum class GpuLanguage { hip, cuda };
sys::Strings gpu_compiler(GpuLanguage language, const std::string& preferred,
                          const sys::Variables& variables);

}  // namespace host
