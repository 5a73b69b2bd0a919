#pragma once

#include <string_view>

namespace report {

// On a terminal, this process becomes PAGER, or else less, which opens the text at that line. Elsewhere, or
// with no pager, the text is printed and the call returns. The text must be printable.
void page(std::string_view text, int line);

}  // namespace report
