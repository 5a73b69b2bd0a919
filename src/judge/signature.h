#pragma once

#include "model/attempt.h"

namespace judge {

// A failure's kind and cause with addresses, process ids, directories and line numbers masked, so that one
// problem has one signature across files, builds and machines. It is never the only record of anything.
std::string signature_of(const model::Failure& failure);

}  // namespace judge
