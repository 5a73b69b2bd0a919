#include "doctor/report.h"

#include "codec/json.h"

namespace doctor {

std::string diagnoses_text(const model::Diagnoses& diagnoses, const report::Style& style) {
  constexpr std::array kColours = {report::Colour::green, report::Colour::yellow, report::Colour::red};
  std::vector<std::vector<report::Cell>> rows;
  model::Tally<model::Severity> counts;
  for (const auto& one : diagnoses) {
    ++counts[one.severity];
    rows.push_back({{std::string(name_of(one.severity)), kColours[static_cast<size_t>(one.severity)]},
                    {one.subject},
                    {one.cure.empty() ? one.finding : fmt::format("{}. Cure: {}", one.finding, one.cure)}});
  }
  return fmt::format("{}\n{}, {}\n", report::table(rows, 3, style),
                     sys::count_of(counts[model::Severity::problem], "problem"),
                     sys::count_of(counts[model::Severity::warning], "warning"));
}

std::string diagnoses_json(const model::Diagnoses& diagnoses) {
  codec::Json checks = codec::Json::array();
  for (const auto& one : diagnoses) {
    checks.push_back({{"subject", one.subject},
                      {"severity", name_of(one.severity)},
                      {"finding", one.finding},
                      {"cure", one.cure}});
  }
  return codec::dump({{"format", 1}, {"checks", std::move(checks)}}, codec::Layout::indented);
}

}  // namespace doctor
