#pragma once

#include "model/diagnosis.h"
#include "model/run.h"
#include "runner/tool_fault.h"
#include "sys/files.h"
#include "sys/process.h"

namespace doctor {

// Finds out whether the debugger and the compilers work, by using them in a scratch directory.
class ToolChecks {
 public:
  ToolChecks(const model::Settings& settings, sys::Variables variables);

  // That it starts, its version, and its Python and GPU support. Call this first.
  // The faults, which may be null, are what a trivial test found.
  model::Diagnoses debugger(const runner::ToolFault* start, const runner::ToolFault* python,
                            model::Severity lack_of_gpu_support);
  bool debugs_gpus() const { return debugs_gpus_; }
  bool debugs_amd_gpus() const { return has_amd_dbgapi_; }
  // That the C++ and Fortran compilers each build a program that the debugger can stop in.
  model::Diagnoses other_languages(const model::Toolchain& toolchain) const;
  model::Diagnosis attaching() const;
  model::Diagnosis gpu_compiler(const std::vector<model::Gpu>& gpus, model::Severity lack) const;
  // The program that gpu_compiler built; empty if it could not.
  fs::path gpu_probe() const;
  // Nothing unless the tree's HIP runtime is an AddressSanitizer build.
  std::optional<model::Diagnosis> xnack() const;

 private:
  sys::Output run(sys::Strings argv) const;
  sys::Output debug(const sys::Strings& arguments) const;
  model::Diagnosis compiler(const std::string& subject, const std::string& command,
                            const std::string& source) const;

  const model::Settings& settings_;
  sys::Variables variables_;
  sys::TempDir scratch_;
  bool debugger_starts_ = false;
  bool debugs_gpus_ = false;
  bool has_amd_dbgapi_ = false;
};

}  // namespace doctor
