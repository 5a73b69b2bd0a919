#pragma once

#include "sys/files.h"

namespace sys {

// Like read_text, for a file that may be compressed with gzip, xz or zstd, whatever its name. Refuses damaged
// data, and stops as soon as the text passes `limit`.
std::string read_unpacked(const fs::path& path, size_t limit);

}  // namespace sys
