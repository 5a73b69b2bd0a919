#pragma once

#include <string>
#include <string_view>

#include "sys/error.h"

namespace sys {

// 128-bit XXH3 as 32 hex digits. It tells contents apart; it is no defence against an adversary.
std::string hash(std::string_view data);
// Empty if the file cannot be read.
std::string hash_file(const fs::path& path);
std::string random_hex(size_t digits);

}  // namespace sys
