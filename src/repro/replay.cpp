#include "repro/replay.h"

#include <re2/re2.h>

#include <utility>

namespace repro {
namespace {

using Type = dejagnu::Record::Type;

bool reaches_outside(const std::string& text) {
  static const RE2 outside(R"((?:^|\s-i?ex\s+|[{"'])\s*\d*(?:(?:attach|-target-attach)\s+\S|)"
                           R"((?:target|-target-select)\s+(?:extended-)?remote\s+[^\s|])|)"
                           R"(\s--?p(?:id)?[= ]\s*\d\d|\bkill\b.*\d{3}|/dev/pts/\d)",
                           RE2::Latin1);
  return RE2::PartialMatch(text, outside);
}

void append_lines(sys::Strings& inputs, std::string_view text) {
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    inputs.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
}

}  // namespace

Replay plan_replay(std::span<const dejagnu::Record> records, int position, ReplayEnd end) {
  Replay replay;
  // How many inputs there are up to and with the last command since the last result; 0 if it had none.
  size_t last_command = 0;
  int results = 0;
  for (const auto& record : records) {
    if (record.type == Type::begin) {
      replay.scratch = record.more;
    } else if (record.type == Type::debugger) {
      replay.debugger = record.text;
      replay.inputs.clear();
      replay.answers.clear();
      last_command = 0;
    } else if (record.type == Type::command || record.type == Type::answer) {
      if (record.type == Type::answer) replay.answers.push_back(replay.inputs.size());
      append_lines(replay.inputs, record.text);
      if (record.type == Type::command && !record.text.empty()) last_command = replay.inputs.size();
    } else if (record.type == Type::line && end != ReplayEnd::file) {
      const bool is_result = dejagnu::parse_result(record.text).has_value();
      if (results == position &&
          (is_result || (end == ReplayEnd::error && record.text.starts_with("ERROR:"))))
        break;
      if (is_result) {
        ++results;
        last_command = 0;
      }
    }
  }
  if (last_command > 0) replay.inputs.resize(last_command);
  if (reaches_outside(replay.debugger)) {
    replay.inputs.insert(replay.inputs.begin(), std::exchange(replay.debugger, ""));
    replay.withheld = std::exchange(replay.inputs, {});
  } else if (const auto first = std::ranges::find_if(replay.inputs, reaches_outside);
             first != replay.inputs.end()) {
    replay.withheld.assign(first, replay.inputs.end());
    replay.inputs.erase(first, replay.inputs.end());
  } else if (last_command > 0) {
    replay.failing = replay.inputs.back();
    if (replay.failing.ends_with('\n')) replay.failing.pop_back();
    replay.inputs.pop_back();
  }
  return replay;
}

std::string encode_replay(const Replay& replay, const sys::Strings& launcher) {
  std::string text;
  const auto add = [&](const char* key, std::string_view value) {
    text += fmt::format("{} {{", key);
    for (const char c : value) text += fmt::format("{:02x}", static_cast<unsigned char>(c));
    text += "}\n";
  };
  for (const auto& word : launcher) add("launcher", word);
  add("debugger", replay.debugger);
  for (const auto& input : replay.inputs) add("inputs", input);
  add("failing", replay.failing);
  return text;
}

}  // namespace repro
