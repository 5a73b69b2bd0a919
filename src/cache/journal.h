#pragma once

#include "sys/text.h"

// dejaroc-build appends a line for each build to a file of the attempt. It begins with one of these words.
namespace cache {

inline constexpr std::string_view kSaved = "saved";
// Followed by the bytes of its new entry.
inline constexpr std::string_view kKept = "kept";
// Followed by the reason why it has no entry.
inline constexpr std::string_view kNotKept = "not-kept";
// It had an entry, and was built anyway. The second is followed by what differs.
inline constexpr std::string_view kSame = "same";
inline constexpr std::string_view kDiffers = "differs";

}  // namespace cache
