#pragma once

#include "repro/replay.h"
#include "sys/text.h"

// A transcript as a file of commands, which a debugger takes with no terminal.
namespace shrink {

class CannotReplay : public sys::Error {
 public:
  using Error::Error;
};

struct Commands {
  // The debugger's arguments.
  sys::Strings arguments;
  // Each is a whole command, which may have several lines, with its line feed.
  sys::Strings before;
  std::string failing;
  // Keys that need a terminal were left out.
  bool lacks_keys = false;
};

// Throws CannotReplay. If the failure sent no command, the last one stands for it only with `any_command`.
Commands commands_of(const repro::Replay& replay, bool any_command);

// Whether it lets the program run.
bool resumes(const std::string& command);

// The place of the last command that assigns to something which the failing one names. Without it, a reply
// that shows the old value would be the same, and right.
std::optional<size_t> last_assignment(const Commands& commands);

}  // namespace shrink
