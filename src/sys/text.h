#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

// All strings here are bytes: test names and logs need not be UTF-8.
namespace sys {

using Strings = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// With a backslash before each of the `special` characters.
std::string backslashed(std::string_view text, std::string_view special);
std::string join(const Strings& parts, std::string_view separator);

// Keeps empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);
// Lines without their LF or CRLF.
std::vector<std::string_view> lines(std::string_view text);
// The first line that is not blank, trimmed.
std::string first_line(std::string_view text);
// At most `limit` bytes and an ellipsis, never ending inside a UTF-8 character.
std::string shorten(std::string_view text, size_t limit);

// Splits as a POSIX shell would, with quotes and backslashes but no expansion.
Strings shell_words(std::string_view command);
std::string shell_quote(std::string_view word);
std::string shell_line(const Strings& words);
// True if Tcl, make and a shell all take the text as one plain word.
bool is_plain_word(std::string_view text);
bool glob_matches(const std::string& pattern, const std::string& text);
template <typename Globs>
bool any_glob_matches(const Globs& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return glob_matches(pattern, text); });
}

// The files that a process runs code from, its program first, by the text of its /proc/PID/maps.
Strings programs_in_maps(std::string_view maps);

// Valid UTF-8 on one line with no control character, safe for terminals and XML. What had to go is
// spelled \n, \r or \xNN.
std::string printable(std::string_view text);
// The same, but line breaks stay, as LF.
std::string printable_lines(std::string_view text);

// "1 job", "2 jobs".
std::string count_of(size_t count, std::string_view noun);
// "0.4 s", "12 s", "3 min 5 s".
std::string duration_text(double seconds);

}  // namespace sys
