#pragma once

#include "sys/text.h"

// run.sh, which says whether the fault shows. Every step of the shrinking is judged by that very script.
namespace shrink {

struct Fault {
  enum class Kind { crash, hang, reply };
  Kind kind = Kind::reply;
  // For a crash, the line that says why, if there is one. For a reply, all of it.
  std::string text;
};

struct Script {
  sys::Strings arguments;
  Fault fault;
  // How many lines the failing command has.
  size_t failing_lines = 1;
  int seconds = 0;
};

inline constexpr const char* kCommandsFile = "commands.gdb";
inline constexpr int kFaultShows = 1;

std::string script_text(const Script& script);

// What run.sh printed, in its parts.
struct Printed {
  std::string reply;
  bool reached = false;
  bool answered = false;
  bool timed_out = false;
};
Printed read_printed(std::string_view output);

// A POSIX extended regular expression for a line, which allows for what differs between runs, and for the
// numbers of values and breakpoints.
std::string pattern_for(std::string_view line);

}  // namespace shrink
