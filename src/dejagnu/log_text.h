#pragma once

#include "sys/text.h"

// Finds the telling lines in what debuggers, compilers and sanitizers print.
namespace dejagnu {

struct Exchange {
  std::string command;
  // A part of the given text, which may be huge.
  std::string_view reply;
  // Where in the given text it begins.
  size_t offset = 0;
};

// The last command and reply in the part of a log between two results. `sent` is the last command, where
// the glue has reported it: a wedged debugger echoes nothing. `earlier` is the command before that part, to
// which MI may still be replying.
Exchange last_exchange(std::string_view log, std::string_view sent, std::string_view earlier = {});

// The line that says why the debugger went down, such as its internal error; empty if there is none.
std::string crash_line(std::string_view log);
// Compilers write to a terminal, and some colour their output whatever they are told.
std::string without_colours(std::string_view output);
// The first error in a compiler's output.
std::string compiler_error_line(std::string_view output);
// The compiler that the output says is not installed; empty if it says something else.
std::string absent_compiler(std::string_view output);
// What a sanitizer's log reports, in one line; empty if it holds no report.
std::string sanitizer_summary(std::string_view log);
// Known messages that point at the machine's set-up and not at a test.
sys::Strings symptoms_in(std::string_view log);

}  // namespace dejagnu
