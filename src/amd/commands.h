#pragma once

#include "sys/error.h"
#include "sys/text.h"

namespace amd {

// Programs of their own, with AMD's flags. `script` is where the script or link that was started lies.
int test_rocgdb(const sys::Strings& arguments, const fs::path& script);
int test_rocr_debug_agent(const sys::Strings& arguments, const fs::path& script);

}  // namespace amd
