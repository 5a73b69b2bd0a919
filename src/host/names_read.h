#pragma once

#include "model/settings.h"

namespace host {

// The environment variables that the suite's scripts, the boards and DejaGnu's init files name in their text.
// The whole suite counts, so that a file's environment does not depend on what else was selected. The files
// are read once in the life of the process.
sys::Strings names_read_by_suite(const model::Settings& settings);

}  // namespace host
