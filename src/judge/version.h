#pragma once

#include <string>
#include <string_view>

namespace judge {

// "12.2.0" from "gcc (Debian 12.2.0-14) 12.2.0"; empty if the banner has no version.
std::string version_in(std::string_view banner);

// A range is comparisons joined by commas: "<17", ">=13, <16", "14.0". Only as many parts are compared as
// the range gives, so 16.3 is "16" and is not ">16". An unknown version is in no range. Throws on a
// malformed range.
bool in_range(std::string_view version, std::string_view range);

}  // namespace judge
