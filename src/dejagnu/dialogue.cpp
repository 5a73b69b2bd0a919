#include "dejagnu/dialogue.h"

#include <algorithm>
#include <array>

#include "sys/text.h"

namespace dejagnu {
namespace {

constexpr size_t npos = std::string_view::npos;

size_t line_length(std::string_view text) { return std::min(text.find('\n'), text.size() - 1) + 1; }

// A logged pattern holds line ends of its own: the debugger's, and those in brackets.
size_t pattern_length(std::string_view text) {
  constexpr size_t kLongest = 65536;
  text = text.substr(0, kLongest);
  const bool is_whole_reply = text.starts_with("Expecting: ^(");
  for (size_t at = text.find('\n'); at != npos; at = text.find('\n', at + 1)) {
    const std::string_view before = text.substr(0, at);
    const std::string_view after = text.substr(at + 1);
    if (is_whole_reply ? before.ends_with("[ ]*)") || before.ends_with("[ ]*)\r")
                       : !before.ends_with('\r') && !after.starts_with(']') && !after.starts_with("\r]"))
      return at + 1;
  }
  return line_length(text);
}

// How much at the start of the text is the suite's. A terminal ends its lines with CRLF, and the suite does
// not.
size_t chatter_length(std::string_view text, bool has_terminal) {
  constexpr std::array<std::string_view, 5> kBeforePattern = {
      "Expecting: ", "expecting: ", "mi_expect_stop: expecting: ", "mi_expect_interrupt: expecting: ",
      "gdb_expect_list pattern: "};
  if (std::ranges::any_of(kBeforePattern, [&](auto start) { return text.starts_with(start); }))
    return pattern_length(text);
  if (!has_terminal) return 0;
  if (text.starts_with("got ")) {
    // MI checks repeat a reply that they did not want.
    const std::string_view repeat = text.substr(0, pattern_length(text));
    if (repeat.ends_with("gdb) \r\n\n") && !sys::contains(repeat, "\ngot ")) return repeat.size();
  }
  const std::string_view line = text.substr(0, line_length(text));
  // In TUI mode the terminal leaves line ends as they are.
  return line.ends_with('\n') && !line.ends_with("\r\n") && !sys::contains(line, "\x1b") ? line.size() : 0;
}

size_t prompt_length(std::string_view text) {
  constexpr std::string_view kTail = "gdb) ";
  const size_t at = text.starts_with('(') ? text.substr(0, 12).find(kTail) : npos;
  return at == npos ? 0 : at + kTail.size();
}

}  // namespace

Dialogue::Dialogue(std::string_view log) : log_(log) {
  // A flood of output is not worth a copy.
  constexpr size_t kLongest = size_t{4} << 20;
  if (log.size() > kLongest) return;
  const bool has_terminal = sys::contains(log, "gdb) ") && sys::contains(log, "\r\n");
  while (!log.empty()) {
    size_t kept = prompt_length(log);
    if (kept == 0) {
      if (const size_t length = chatter_length(log, has_terminal); length > 0) {
        cuts_.push_back({text_.size(), length});
        log.remove_prefix(length);
        continue;
      }
      kept = line_length(log);
    }
    text_ += log.substr(0, kept);
    log.remove_prefix(kept);
  }
}

size_t Dialogue::offset_in_log(size_t offset) const {
  size_t removed = 0;
  for (const Cut& cut : cuts_) removed += cut.at <= offset ? cut.length : 0;
  return offset + removed;
}

}  // namespace dejagnu
