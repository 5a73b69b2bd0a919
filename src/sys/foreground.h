#pragma once

#include "sys/process.h"

namespace sys {

// Runs a command with this process's terminal, input and output, and waits for it. It is ended if a stop is
// requested. Unlike a Process it has no supervisor, which would take the terminal away.
Exit run_in_foreground(const Command& command);

}  // namespace sys
