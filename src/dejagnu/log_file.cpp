#include "dejagnu/log_file.h"

#include <charconv>
#include <unordered_map>

#include "dejagnu/reading.h"

namespace dejagnu {
namespace {

constexpr size_t npos = std::string_view::npos;

// From an offset to the end of its line.
std::string_view rest_of_line(std::string_view text, size_t offset) {
  std::string_view line = text.substr(offset, text.find('\n', offset) - offset);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// Where in the log each message stands. One may follow a prompt, or other output with no line feed.
std::vector<std::optional<size_t>> locate(const std::vector<std::string_view>& messages,
                                          std::string_view log) {
  constexpr size_t kLongestKeyword = 11;
  std::unordered_map<std::string_view, std::vector<size_t>> waiting;
  for (size_t i = messages.size(); i-- > 0;) waiting[rest_of_line(messages[i], 0)].push_back(i);
  std::vector<std::optional<size_t>> offsets(messages.size());
  for (size_t colon = log.find(':'); colon != npos; colon = log.find(':', colon + 1)) {
    size_t begin = colon;
    while (begin > 0 && colon - begin < kLongestKeyword && log[begin - 1] >= 'A' && log[begin - 1] <= 'Z')
      --begin;
    for (; begin + 4 <= colon; ++begin) {
      const auto found = waiting.find(rest_of_line(log, begin));
      if (found == waiting.end() || found->second.empty()) continue;
      offsets[found->second.back()] = begin;
      found->second.pop_back();
      colon = begin + found->first.size();
      break;
    }
  }
  return offsets;
}

// A complaint runs up to the next message, or to the next command of the suite.
void add_compile_failures(std::string_view log, std::vector<Record>& records) {
  constexpr size_t kLongest = 16384;
  for (size_t at = log.find(kCompileFailed); at != npos; at = log.find(kCompileFailed, at + 1)) {
    const auto next = std::ranges::find_if(records, [&](const Record& one) { return one.log_offset > at; });
    const std::string_view text =
        log.substr(at, std::min(kLongest, next == records.end() ? npos : next->log_offset - at));
    const size_t end = std::min(text.find("\nExecuting on "), text.find("\ntestcase "));
    records.insert(next, {.text = std::string(text.substr(0, end)), .log_offset = at});
  }
}

}  // namespace

LogSections split_log(std::string_view log, std::string_view tool) {
  LogSections sections;
  std::string_view board = "unix";
  std::string_view* open = nullptr;
  for (size_t at = log.find("Running "); at != npos; at = log.find("Running ", at + 1)) {
    const std::string_view line = rest_of_line(log, at);
    const auto path = running_file(line);
    const auto new_board = at == 0 || log[at - 1] == '\n' ? running_board(line) : std::nullopt;
    if (!path && !new_board) continue;
    if (open != nullptr) open->remove_suffix(log.size() - at);
    open = path ? &sections[{board_name(board), file_in_suite(*path, tool)}].emplace_back(log.substr(at))
                : nullptr;
    if (!path) board = *new_board;
  }
  return sections;
}

std::optional<int> completion_in(std::string_view log) {
  constexpr std::string_view kMark = ".exp completed in ";
  const size_t at = log.rfind(kMark);
  if (at == npos) return std::nullopt;
  int seconds = 0;
  std::from_chars(log.begin() + at + kMark.size(), log.end(), seconds);
  return seconds;
}

std::vector<Record> records_of(const std::vector<std::string_view>& messages, std::string_view log) {
  std::vector<Record> records;
  records.reserve(messages.size() + 1);
  if (log.empty()) {
    for (const auto message : messages) records.push_back({.text = std::string(message)});
    return records;
  }
  const auto offsets = locate(messages, log);
  // A message that the log lacks stays behind the one before it.
  std::vector<std::pair<size_t, size_t>> order;
  const bool log_has_complaints = sys::contains(log, kCompileFailed);
  for (size_t i = 0; i < messages.size(); ++i) {
    if (!messages[i].starts_with(kCompileFailed) || !log_has_complaints)
      order.emplace_back(offsets[i].value_or(order.empty() ? 0 : order.back().first), i);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [place, i] : order)
    records.push_back({.text = std::string(messages[i]), .log_offset = offsets[i].value_or(0)});
  add_compile_failures(log, records);
  return records;
}

std::string compiler_in(std::string_view log) {
  constexpr std::string_view kMark = "get_compiler_info: ";
  std::map<std::string_view, int> mentions;
  for (size_t at = log.find(kMark); at != npos; at = log.find(kMark, at + 1)) {
    const std::string_view name = rest_of_line(log, at + kMark.size());
    if (name.starts_with("gcc-") || name.starts_with("clang-")) ++mentions[name];
  }
  const auto most = std::ranges::max_element(mentions, [](auto& a, auto& b) { return a.second < b.second; });
  if (most == mentions.end()) return {};
  std::string name(most->first);
  name[name.find('-')] = ' ';
  return sys::replace_all(name, "-", ".");
}

std::string_view debugger_in(std::string_view log) {
  const size_t summary = log.rfind(" Summary ===");
  const size_t line = summary == npos ? npos : log.find("\nGNU gdb ", summary);
  return line == npos ? std::string_view() : rest_of_line(log, line + 1);
}

std::string_view build_directory_in(std::string_view text) {
  const size_t end = text.find("/outputs/gdb.");
  if (end == npos) return {};
  const size_t begin = text.find('/', text.find_last_of(" \t\n\"'`=", end) + 1);
  return text.substr(begin, end - begin);
}

}  // namespace dejagnu
