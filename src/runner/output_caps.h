#pragma once

#include <string>
#include <string_view>

#include "runner/driver.h"

// Bounds what one attempt can take of the disk, and of the runner's memory.
namespace runner {

// These are held in memory until the attempt ends.
inline constexpr size_t kMostRecords = 1'000'000;
inline constexpr size_t kLargestResults = 64 * sys::kMegabyte;

// Why the attempt must be cut short for the size of a file that it writes; empty if it need not.
std::string passed_cap(const Launch& launch, const fs::path& followed_file);

// Cuts the files that the attempt has left to the size at which they are kept.
void cut_long_files(const Launch& launch, std::string_view log, model::Attempt& attempt);

}  // namespace runner
