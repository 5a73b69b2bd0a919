#pragma once

#include <string>
#include <string_view>
#include <vector>

// The one account of what differs between two runs that do the same: directories, addresses, the ids of
// processes, threads and waves, ports, temporary names and times. Values and line numbers are not among them.
namespace judge {

struct ChangingPart {
  // A part of the given text.
  std::string_view text;
  // A regular expression for what another run may have in its place.
  std::string_view any;

  bool is_directory() const { return text.ends_with('/'); }
};

// In order, and without overlaps. None holds a line break.
std::vector<ChangingPart> changing_parts(std::string_view text);

// The text without its directories, and with "_" for each other such part: "a.c:7 at 0x_ in process _".
std::string masked(std::string_view text);

}  // namespace judge
