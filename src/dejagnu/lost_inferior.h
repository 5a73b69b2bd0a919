#pragma once

#include <string_view>

#include "model/attempt.h"

namespace dejagnu {

// Finds the checks that fail only because the program under the debugger ended too soon.
class LostInferior {
 public:
  // Takes each failure, with the log since the one before it. True if that one showed the program gone, it
  // has not been started again, and this one complains of just that.
  bool explains(const model::Failure& failure, std::string_view log_between);

 private:
  bool gone_ = false;
};

}  // namespace dejagnu
