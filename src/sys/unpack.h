#pragma once

#include "sys/files.h"

namespace sys {

// Like read_text, for a file that may be compressed with gzip, xz or zstd, whatever its name. Refuses damaged
// data, and stops as soon as the text passes `limit`, or half of the memory.
std::string read_unpacked(const fs::path& path, size_t limit);

// Refuses the file by name if reading it takes more than the usable bytes.
void require_memory(size_t bytes, const fs::path& path, size_t usable);

}  // namespace sys
