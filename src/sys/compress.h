#pragma once

#include <string>
#include <string_view>

#include "sys/files.h"

namespace sys {

// One zstd frame that states its size.
std::string compress(std::string_view data);
// Refuses damaged data, and data that would grow past `limit`, before it unpacks any.
std::string decompress(std::string_view frame, size_t limit = 4096 * kMegabyte);

}  // namespace sys
