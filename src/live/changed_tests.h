#pragma once

#include "sys/error.h"
#include "sys/text.h"

namespace live {

// Keeps the test files that git says were added or edited since the branch left `commit`, and those that use
// such a file. Throws if that leaves none.
void keep_changed(sys::Strings& files, const fs::path& suite, const std::string& commit);

}  // namespace live
