#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dejagnu {

// A part of a log without what the suite itself wrote between the debugger's lines, such as the pattern that
// an MI check logs before it waits. The part must outlive it.
class Dialogue {
 public:
  explicit Dialogue(std::string_view log);

  std::string_view text() const { return cuts_.empty() ? log_ : text_; }
  // Where in the given part an offset of text() lies.
  size_t offset_in_log(size_t offset) const;

 private:
  struct Cut {
    // In the text.
    size_t at;
    size_t length;
  };

  std::string_view log_;
  std::string text_;
  std::vector<Cut> cuts_;
};

}  // namespace dejagnu
