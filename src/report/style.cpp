#include "report/style.h"

#include <unistd.h>

#include "sys/environment.h"

namespace report {

Style Style::of(std::FILE* stream) {
  const bool terminal = isatty(fileno(stream)) != 0 && sys::variable("TERM") != "dumb";
  return {terminal, terminal && !sys::variable("NO_COLOR")};
}

std::string Style::paint(Colour with, std::string_view text) const {
  constexpr std::array kCodes = {"", "1;31", "32", "33", "2", "1"};
  if (!colour || with == Colour::none) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", kCodes[static_cast<size_t>(with)], text);
}

Colour colour_of(model::Status status) {
  switch (status) {
    case model::Status::not_run:
    case model::Status::failed: return Colour::red;
    case model::Status::flaky:
    case model::Status::fixed: return Colour::yellow;
    case model::Status::passed: return Colour::green;
    default: return Colour::dim;
  }
}

Colour colour_of(model::Verdict verdict) {
  return verdict == model::Verdict::pass ? Colour::green : Colour::red;
}

std::string table(const std::vector<std::vector<Cell>>& rows, size_t text_columns, const Style& style) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], sys::printable(row[i].text).size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = sys::printable(row[i].text);
      const std::string padding(widths[i] - cell.size(), ' ');
      const std::string painted = style.paint(row[i].colour, cell);
      line += i < text_columns ? painted + padding : padding + painted;
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string quoted(std::string_view text, std::string_view margin, size_t most_lines) {
  constexpr size_t kLongestLine = 400;
  const auto lines = sys::lines(text);
  std::string out;
  for (size_t i = 0; i < std::min(lines.size(), most_lines); ++i) {
    out += fmt::format("{}| {}\n", margin, sys::printable(sys::shorten(lines[i], kLongestLine)));
  }
  if (lines.size() > most_lines)
    out += fmt::format("{}| … {} more\n", margin, sys::count_of(lines.size() - most_lines, "line"));
  return out;
}

}  // namespace report
