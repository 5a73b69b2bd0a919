#pragma once

#include "dejagnu/reading.h"
#include "model/settings.h"
#include "sys/process.h"

namespace dejagnu {

// Where DejaGnu is installed.
struct Installation {
  fs::path runtest;
  // Both empty if `runtest` is someone's own wrapper, which must then be what is started.
  fs::path expect;
  fs::path library;
};

// Throws, with the cure, if there is none.
Installation find_installation(const sys::Variables& variables);

// The one that was installed or built with the debugger. Without it, the suite looks on PATH.
std::optional<fs::path> gdbserver_beside(const fs::path& debugger);

// Whether the suite leaves the language, the runtime and the GPU targets of a HIP program to its compiler, as
// GDB's does. ROCgdb's newer ones give them to Clang themselves.
bool is_written_for_hipcc(const fs::path& suite);

// The TCP ports that an attempt may give to gdbserver.
struct Ports {
  int first = 0;
  int count = 0;
};

// What the glue is told about one attempt.
struct AttemptOptions {
  // Per command, or 0.
  int timeout = 0;
  Ports ports;
  // The words that take a build through the cache.
  sys::Strings before_compiler;
  // Only then is the line sought at which the file ends in silence.
  bool expects_skip = false;
};

// Makes the command for an attempt, with what the suite's configure and Makefile would have set up.
// DejaGnu and the suite split paths at blanks and evaluate them, so unsafe paths are reached through links.
class Runtest {
 public:
  // `shared` is a directory with a safe path that lasts for the run.
  Runtest(const model::Settings& settings, sys::Variables variables, fs::path shared);

  // Writes site.exp into `scratch`. The command holds only the variables that runtest needs besides those of
  // the sandbox.
  sys::Command prepare(const model::JobKey& job, const fs::path& scratch,
                       const AttemptOptions& options) const;
  // The argument with which the job's file is passed over, and harness/dejagnu/tool_check.exp is run instead.
  // Its value is the languages to build, between commas.
  static constexpr const char* kCheckTools = "DEJAROC_CHECK_TOOLS=";
  std::vector<Mask> masks(const fs::path& scratch) const;

 private:
  fs::path safe_path(const fs::path& path);
  std::string safe_command(const std::string& command);
  std::string as_hipcc(const std::string& command);
  std::string guess_triplet(const fs::path& library) const;
  void prepare_pdtrace() const;
  fs::path build_read_shim() const;

  const model::Settings& settings_;
  sys::Variables variables_;
  sys::Variables added_variables_;
  fs::path shared_;
  fs::path suite_;
  int links_ = 0;
  sys::Strings start_;
  std::string site_;
  std::map<std::string, sys::Strings> toolchain_args_;
};

}  // namespace dejagnu
