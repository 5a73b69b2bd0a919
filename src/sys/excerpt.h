#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sys {

struct Excerpt {
  std::string text;
  // Where each offset of the focus now is; nothing if there was no room for it.
  std::vector<std::optional<size_t>> places;
};

// With `kept`, empty lines stand for those that are cut, so that line numbers stay true. A text of more than
// `limit` / 2 lines has no room for that.
enum class Numbering { closed_up, kept };

// The one way to cut a long text to `limit` bytes, which is 1024 or more. It keeps the start, the end, and as
// much as fits around each offset of `focus`, in whole lines where it can. Where the offsets are too many,
// the first ones win. Each cut is marked by a line "[dejaroc cut N bytes here]".
Excerpt excerpt(std::string_view text, size_t limit, const std::vector<size_t>& focus,
                Numbering numbering = Numbering::closed_up);

}  // namespace sys
