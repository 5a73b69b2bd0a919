#pragma once

#include <vector>

#include "flags/outline.h"

namespace amd {

// The heading of the flags that AMD's scripts have too.
inline constexpr const char* kScriptFlags = "As in AMD's script";

// Rewrites a command line so that it means here what it means to Python's argparse, which AMD's scripts use.
// There a flag may be cut short, `-j=4` is `-j 4`, and a repeated flag replaces the first even if it takes a
// list.
sys::Strings as_argparse_reads(const sys::Strings& arguments, const std::vector<flags::FlagOutline>& known);

}  // namespace amd
