#include "dejagnu/long_logs.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <vector>

#include "sys/excerpt.h"
#include "sys/mapped_file.h"

namespace dejagnu {
namespace {

// Where the first line that reports a failure begins, from an offset on; the log's size if there is none.
size_t next_failure(std::string_view log, size_t from) {
  static const RE2 failure(R"(\b(?:FAIL|UNRESOLVED|ERROR):|gdb compile failed, )", RE2::Latin1);
  re2::StringPiece found;
  const bool any = failure.Match({log.data(), log.size()}, from, log.size(), RE2::UNANCHORED, &found, 1);
  return any ? static_cast<size_t>(found.data() - log.data()) : log.size();
}

// Turns numbers of lines into the offsets where they begin, or with `to_lines` offsets into numbers.
void convert(std::map<size_t, size_t>& places, std::string_view log, bool to_lines) {
  size_t line = 1;
  size_t begin = 0;
  for (auto& [from, to] : places) {
    for (size_t end = log.find('\n', begin); end != std::string_view::npos && (to_lines ? end : line) < from;
         end = log.find('\n', begin)) {
      begin = end + 1;
      ++line;
    }
    to = to_lines ? line : begin;
  }
}

}  // namespace

std::string cut_around_failures(std::string_view log, model::Attempt& attempt, size_t limit) {
  if (log.size() <= limit) return std::string(log);
  std::map<size_t, size_t> offsets;
  for (const auto& failure : attempt.failures) {
    if (failure.log_line > 0) offsets[failure.log_line];
  }
  convert(offsets, log, false);

  // A long reply lies between a command and its result, so each is a place of its own.
  std::vector<size_t> focus;
  std::map<size_t, size_t> index_of_line;
  size_t result = 0;
  for (const auto& [line, offset] : offsets) {
    if (result <= offset) result = next_failure(log, offset);
    index_of_line[line] = focus.size();
    focus.insert(focus.end(), {offset, result});
  }
  sys::Excerpt kept = sys::excerpt(log, limit, focus);

  std::map<size_t, size_t> lines;
  for (const auto& place : kept.places) lines[place.value_or(0)];
  convert(lines, kept.text, true);
  for (auto& failure : attempt.failures) {
    if (failure.log_line <= 0) continue;
    const auto place = kept.places[index_of_line[failure.log_line]];
    failure.log_line = place ? static_cast<int>(lines[*place]) : 0;
  }
  return std::move(kept.text);
}

std::string read_log(const fs::path& path) {
  constexpr size_t kMostPlaces = 20'000;
  const sys::MappedFile file(path);
  const std::string_view log = file.text();
  if (log.size() <= kLongestLog) return std::string(log);
  std::vector<size_t> focus;
  for (size_t from = 0, at = next_failure(log, 0); at < log.size() && focus.size() < kMostPlaces;
       from = at, at = next_failure(log, at + 1)) {
    // The prompt that ends the reply stands right before the result.
    const std::string_view before = log.substr(from, std::max(log.rfind('\n', at) + 1, from + 1) - from - 1);
    const size_t command = before.rfind("\n(gdb) ");
    focus.insert(focus.end(), {at, command == std::string_view::npos ? at : from + command + 1});
  }
  return sys::excerpt(log, kLongestLog, focus, sys::Numbering::kept).text;
}

std::string cut_around(std::string_view text, std::string_view telling, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const size_t at = text.find(telling);
  return sys::excerpt(text, limit, {at == std::string_view::npos ? 0 : at}).text;
}

}  // namespace dejagnu
