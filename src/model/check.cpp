#include "model/check.h"

#include <unordered_map>
#include <unordered_set>

namespace model {
namespace {

// Other tails in parentheses, such as the "(1)" of "print f (1)", are part of the name.
bool is_remark(std::string_view tail) {
  // What the library of GDB's suite puts after the name of a check that did not pass.
  static const std::unordered_set<std::string_view> whole = {"GDB internal error",
                                                             "GDBserver internal error",
                                                             "GDB died",
                                                             "MI error",
                                                             "eof",
                                                             "EOF",
                                                             "eof or timeout",
                                                             "timeout",
                                                             "the program exited",
                                                             "the program is no longer running",
                                                             "got interactive prompt",
                                                             "got breakpoint menu",
                                                             "shared library list corrupted",
                                                             "probes interface failure",
                                                             "unknown output after running",
                                                             "unexpected output",
                                                             "stopped at wrong place",
                                                             "missing filename",
                                                             "missing module",
                                                             "out of virtual memory",
                                                             "no thread",
                                                             "no such process",
                                                             "inferior not stopped",
                                                             "incomplete note section",
                                                             "file not found",
                                                             "failed to resume",
                                                             "bad file format"};
  constexpr std::array<std::string_view, 8> kBeginnings = {
      "PRMS ", "PRMS: ", "BUG ", "timeout ", "timed out", "timeout,", "pattern ", "box check: "};
  return whole.contains(tail) ||
         std::ranges::any_of(kBeginnings, [&](auto beginning) { return tail.starts_with(beginning); });
}

}  // namespace

Tally<Outcome> tally(const std::vector<Check>& checks) {
  Tally<Outcome> counts;
  for (const auto& check : checks) ++counts[check.outcome];
  return counts;
}

std::string_view bare_name(std::string_view name) {
  while (name.ends_with(')')) {
    const size_t open = name.rfind('(');
    if (open == std::string_view::npos || (open > 0 && name[open - 1] != ' ' && name[open - 1] != '\t'))
      break;
    if (!is_remark(name.substr(open + 1, name.size() - open - 2))) break;
    name = name.substr(0, open);
    while (name.ends_with(' ') || name.ends_with('\t')) name.remove_suffix(1);
  }
  return name;
}

std::vector<CheckId> identify(const std::vector<Check>& checks) {
  std::vector<CheckId> ids;
  ids.reserve(checks.size());
  std::unordered_map<std::string_view, int> seen(checks.size());
  for (const auto& check : checks) {
    const auto name = bare_name(check.name);
    ids.push_back({name, seen[name]++});
  }
  return ids;
}

}  // namespace model
