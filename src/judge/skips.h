#pragma once

#include "model/attempt.h"

// A tool that fails makes a test skip just as a missing feature does, so a skip needs a second witness.
namespace judge {

// What the attempt declined to test: its skips and the probes that did not build, sorted, without numbers.
sys::Strings skips_in(const model::Attempt& attempt);
// A short hash of those, for the history; empty if there are none.
std::string skips_of(const model::Attempt& attempt);

}  // namespace judge
