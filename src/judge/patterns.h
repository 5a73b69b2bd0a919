#pragma once

#include <string>
#include <string_view>

// Makes the regular expressions of entries from the texts that they are to match.
namespace judge {

// It stands for just this text.
std::string literal_pattern(std::string_view text);
// The same as a glob.
std::string literal_glob(std::string_view text);

// Which numbers may be others. A short one that is no line number tells failures apart, as "signal 6" does.
// With `long_only`, nothing but addresses and numbers of three digits or more may change.
enum class Numbers { incidental, all, long_only };

// It stands for the whole text as another run may have it: see masks.h.
std::string pattern_for(std::string_view text, Numbers numbers = Numbers::all);

}  // namespace judge
