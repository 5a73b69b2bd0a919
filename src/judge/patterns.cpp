#include "judge/patterns.h"

#include <re2/re2.h>

#include <algorithm>

#include "judge/masks.h"
#include "sys/text.h"

namespace judge {
namespace {

bool is_incidental(std::string_view before, std::string_view number) {
  if (before.ends_with("status ") || before.ends_with("code ")) return false;
  return number.size() > 2 || before.ends_with(':') || before.ends_with('$') || before.ends_with("line ");
}

std::string with_any_numbers(std::string_view text, Numbers numbers) {
  static const RE2 number(R"(\b0x[0-9a-fA-F]+|\b\d+\b)", RE2::Latin1);
  std::string pattern;
  size_t at = 0;
  for (re2::StringPiece match;
       number.Match({text.data(), text.size()}, at, text.size(), RE2::UNANCHORED, &match, 1);) {
    const std::string_view found(match.data(), match.size());
    const std::string_view before = text.substr(at, found.data() - text.data() - at);
    pattern += literal_pattern(before);
    if (found.starts_with("0x")) {
      pattern += "0x[0-9a-fA-F]+";
    } else if (numbers == Numbers::long_only) {
      pattern += found.size() > 2 ? R"(\d{3,})" : found;
    } else {
      pattern += numbers == Numbers::all || is_incidental(before, found) ? R"(\d+)" : found;
    }
    at += before.size() + found.size();
  }
  return pattern + literal_pattern(text.substr(at));
}

}  // namespace

std::string literal_pattern(std::string_view text) { return sys::backslashed(text, R"(\.+*?()|[]{}^$)"); }

std::string literal_glob(std::string_view text) { return sys::backslashed(text, R"(\*?[)"); }

std::string pattern_for(std::string_view text, Numbers numbers) {
  if (numbers == Numbers::long_only) return "^" + with_any_numbers(text, numbers) + "$";
  constexpr std::string_view kEllipsis = "…";
  // Where a text was cut depends on how long its changing parts were.
  const bool cut = text.ends_with(kEllipsis);
  if (cut)
    text = text.substr(0, std::min(text.rfind(' ', text.size() * 2 / 3), text.size() - kEllipsis.size()));

  std::string pattern = "^";
  size_t at = 0;
  for (const ChangingPart& part : changing_parts(text)) {
    const auto begin = static_cast<size_t>(part.text.data() - text.data());
    pattern.append(with_any_numbers(text.substr(at, begin - at), numbers)).append(part.any);
    at = begin + part.text.size();
  }
  return pattern + with_any_numbers(text.substr(at), numbers) + (cut ? "" : "$");
}

}  // namespace judge
