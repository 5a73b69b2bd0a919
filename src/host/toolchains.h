#pragma once

#include "model/run.h"
#include "sys/environment.h"

namespace host {

// Reads "gcc", "llvm", or a definition "NAME=CC[:CXX[:FORTRAN]]". Nothing is run or required.
std::vector<model::Toolchain> name_toolchains(const sys::Strings& specifications,
                                              const sys::Variables& variables);

// A compiler command that also works in another directory, as attempts need.
std::string with_absolute_program(std::string_view command);

// Fills in the version and what is missing. Throws, with the cure, if the C compiler is missing or broken.
void examine_toolchain(model::Toolchain& toolchain, const sys::Variables& variables);

// The program that a compiler command starts.
std::optional<fs::path> program_of(const std::string& command, const sys::Variables& variables);

// Puts the source of the GPU probe into `directory`, and gives the command that builds it there as gpu-probe,
// as HIP or for NVIDIA as CUDA. Empty if there is no such compiler.
sys::Strings gpu_probe_build(const std::vector<model::Gpu>& gpus, const std::string& hip_compiler,
                             const sys::Variables& variables, const fs::path& directory);

}  // namespace host
