#pragma once

#include <optional>

#include "sys/process.h"

// The one place where a child is started. Only launch.cpp sees Boost.Process, which is slow to compile.
namespace sys {

// Cuts a child off from the terminal: it gets a session of its own, every signal at its default, and no
// input.
struct Isolation {
  // Its standard output and standard error.
  int output;
  // Its descriptor kLifeline.
  int lifeline;
};

struct Launch {
  // The first is the program's path; PATH is not searched.
  Strings argv;
  Variables variables;
  // Empty for this process's own.
  fs::path directory;
  // Without it, the child shares this process's terminal, input and output.
  std::optional<Isolation> isolation;
};

// Returns the id of the child, which the caller must wait for. The child inherits no other descriptor.
// Throws if the program cannot be started. Any thread may call it.
pid_t launch(const Launch& request);

// Whether the kernel lets this process trace a child of its own, as a debugger does.
bool can_trace_a_child();

}  // namespace sys
