#include "dejagnu/cross_check.h"

#include "dejagnu/log_file.h"
#include "dejagnu/reading.h"

namespace dejagnu {
namespace {

// Adds the lines of the text that could bear on the verdict.
void add_telling_lines(std::vector<std::string_view>& telling, std::string_view text) {
  for (const auto whole : sys::lines(text)) {
    const std::string_view line = sys::trim(whole);
    if (parse_result(line) || line.starts_with("ERROR:") || line.starts_with(kCompileFailed))
      telling.push_back(line);
  }
}

}  // namespace

std::string disagreement(std::span<const Record> records, std::string_view sum, std::string_view log) {
  const size_t summary = sum.rfind(" Summary ===\n");
  if (summary == std::string_view::npos) return "the .sum has no Summary";
  if (!completion_in(log)) return "the log does not show the end of the file";

  std::vector<std::string_view> written;
  add_telling_lines(written, sum.substr(0, summary));
  std::vector<std::string_view> reported;
  size_t results = 0;
  for (const Record& record : records) {
    if (record.type == Record::Type::end && std::strtoul(record.text.c_str(), nullptr, 10) > results)
      return fmt::format("DejaGnu counted {} results, but {} were written", record.text, results);
    if (record.type == Record::Type::line && parse_result(record.text)) ++results;
    if (record.type == Record::Type::line) add_telling_lines(reported, record.text);
  }
  const auto [in_sum, in_records] = std::ranges::mismatch(written, reported);
  if (in_sum != written.end() && (in_records == reported.end() || written.size() >= reported.size()))
    return fmt::format("the .sum has a line that was not reported: {}", *in_sum);
  if (in_records != reported.end())
    return fmt::format("the .sum lacks a line that was reported: {}", *in_records);
  return {};
}

}  // namespace dejagnu
