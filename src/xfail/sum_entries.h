#pragma once

#include <optional>
#include <string_view>

#include "xfail/list_edits.h"

namespace xfail {

// One for each failure of a whole .sum, with or without a check; nothing if the text is no whole .sum, or
// has none.
std::optional<Entries> entries_of_sum(std::string_view text);

}  // namespace xfail
