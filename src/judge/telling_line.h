#pragma once

#include <string>

#include "model/attempt.h"

namespace judge {

struct TellingLine {
  enum class Sort {
    // A message of the debugger, or the inferior's end or signal. It means the same after any command.
    message,
    // Where the inferior stopped.
    stop,
    // Anything else, such as a value. It means nothing without its command.
    answer
  };

  Sort sort = Sort::answer;
  // Empty if the reply is.
  std::string text;
};

// The line of a failure's reply that says what happened: not `Continuing.`, other progress, the inferior's
// output or what the suite logged. MI's messages and events are put as the command line has them.
TellingLine telling_line(const model::Failure& failure);

}  // namespace judge
