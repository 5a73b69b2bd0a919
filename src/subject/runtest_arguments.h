#pragma once

#include "model/settings.h"

namespace subject {

// Makes the settings say what runtest would really use. An argument that names the debugger or a compiler
// becomes that setting. One that would run other tests, or take the results elsewhere, is refused. The
// toolchains must be named already.
void settle_runtest_arguments(model::Settings& settings);

}  // namespace subject
