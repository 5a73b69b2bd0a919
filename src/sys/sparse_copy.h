#pragma once

#include "sys/error.h"

namespace sys {

// The one way to copy a file. The copy takes no room for blocks of zeros, which are most of a core. It
// replaces `to`, and has the mode of `from`. Throws, and leaves no copy, if it cannot be made whole.
void copy_sparse(const fs::path& from, const fs::path& to);

}  // namespace sys
