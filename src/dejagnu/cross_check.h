#pragma once

#include <span>

#include "dejagnu/record.h"

namespace dejagnu {

// A test file can get round the glue, or write to the .sum itself. Says how the side file of an attempt that
// has its end mark differs from runtest's own account; empty if they agree. The end of the log is enough.
std::string disagreement(std::span<const Record> records, std::string_view sum, std::string_view log);

}  // namespace dejagnu
