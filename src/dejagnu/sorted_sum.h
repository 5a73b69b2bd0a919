#pragma once

#include <string_view>
#include <vector>

#include "dejagnu/sum_file.h"

// A parallel `make check` sorts the lines of each file by what follows their outcome, and drops all others.
namespace dejagnu {

bool looks_sorted(const SumFile& sum);

// Puts the ERROR lines of one file where they most likely stood, so that they mean what they meant there: a
// debugger's death before its UNRESOLVED results, and the lines of a Tcl error together at the end.
std::vector<std::string_view> with_errors_in_place(const std::vector<std::string_view>& messages);

}  // namespace dejagnu
