#pragma once

#include <string>

#include "model/attempt.h"

namespace judge {

// A failure's kind and the line that says what happened, without what differs between runs, builds and test
// files, so that one problem has one signature. It is never the only record of anything.
std::string signature_of(const model::Failure& failure);

// What tells a failure with no check from the others of its job: the kind and the cause, without what differs
// between runs and builds. No verdict rests on a signature, which joins more and needs the log.
std::string identity_of(const model::Failure& failure);

}  // namespace judge
