#pragma once

#include <functional>

#include "sys/process.h"

namespace runner {

inline constexpr double kMostSecondsForEvidence = 30;

struct HungAttempt {
  // The supervisor, and runtest as the glue reported it; 0 if it did not.
  pid_t root = 0;
  pid_t runtest = 0;
  fs::path scratch;
  std::string why;
  std::string last_command;
  fs::path debugger;
  sys::Variables variables;
  // How long the gathering may take.
  double seconds = 0;
};

// What a person needs to understand a hang, gathered within a time limit: the process tree, each process's
// stacks, the last debugger command and the kernel log. The attempt cannot go on afterwards.
std::string hang_evidence(const HungAttempt& attempt, const std::function<bool()>& cancelled);

// There are processes under the supervisor, and none of them is computing.
bool is_asleep(pid_t root);

// The end of the kernel's log, or why it cannot be read.
std::string kernel_log();

// Of the host or of a GPU.
bool is_core_file(const fs::directory_entry& entry);
// Those under a directory, relative to it.
sys::Strings core_files(const fs::path& directory);

}  // namespace runner
