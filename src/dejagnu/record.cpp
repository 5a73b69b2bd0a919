#include "dejagnu/record.h"

#include <charconv>

namespace dejagnu {
std::string unescape(std::string_view field) {
  std::string text;
  text.reserve(field.size());
  for (size_t i = 0; i < field.size(); ++i) {
    if (field[i] != '\\' || i + 1 == field.size()) {
      text += field[i];
      continue;
    }
    switch (field[++i]) {
      case 'n': text += '\n'; break;
      case 'r': text += '\r'; break;
      case 't': text += '\t'; break;
      default: text += field[i];
    }
  }
  return text;
}

std::string escape(std::string text) {
  for (const auto& [from, to] : {std::pair{"\\", "\\\\"}, {"\n", "\\n"}, {"\r", "\\r"}})
    text = sys::replace_all(std::move(text), from, to);
  return text;
}

std::optional<Record> parse_record(std::string_view line) {
  const auto fields = sys::split(line, '\t');
  const auto type = model::from_name<Record::Type>(fields[0]);
  if (!type || fields.size() < 3) return std::nullopt;
  Record record{
      .type = *type, .text = unescape(fields[2]), .more = fields.size() > 3 ? unescape(fields[3]) : ""};
  for (size_t i = 4; i < fields.size(); ++i) record.rest.push_back(unescape(fields[i]));
  std::from_chars(fields[1].begin(), fields[1].end(), record.log_offset);
  return record;
}

std::optional<ResultLine> parse_result(std::string_view message) {
  const size_t colon = message.substr(0, 12).find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto outcome = model::from_name<model::Outcome>(message.substr(0, colon));
  std::string_view name = message.substr(colon + 1);
  if (!outcome || !(name.empty() || name.starts_with(' ') || name.starts_with('\t'))) return std::nullopt;
  if (!name.empty()) name.remove_prefix(1);
  return ResultLine{*outcome, name};
}

}  // namespace dejagnu
