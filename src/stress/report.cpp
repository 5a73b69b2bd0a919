#include "stress/report.h"

#include "report/explanation.h"
#include "report/json_values.h"
#include "report/wording.h"

namespace stress {
namespace {

using report::Colour;

constexpr size_t kLinesOfAReply = 8;
constexpr size_t kExplainedOfAJob = 3;
constexpr size_t kListedOfAJob = 12;

std::string outcome_of(const std::optional<model::Check>& check) {
  return std::string(check ? name_of(check->outcome) : "absent");
}

std::string title_of(const Finding& finding) {
  if (finding.failure != nullptr) return report::headline(*finding.failure);
  return fmt::format("{} in place of {}: {}", outcome_of(finding.bad_check), outcome_of(finding.good_check),
                     finding.check);
}

std::string rates_of(const Finding& finding) {
  const trends::Rate& rate = finding.rates.at(finding.mode);
  sys::Strings others;
  for (const auto& [mode, other] : finding.rates) {
    if (mode != finding.mode)
      others.push_back(fmt::format("{} {} of {}", name_of(mode), other.failures, other.tries));
  }
  return fmt::format("{} {} of {}, which is {:.0f}% ({:.0f}% to {:.0f}%){}{}", name_of(finding.mode),
                     rate.failures, rate.tries, 100 * rate.value(), 100 * rate.interval().low,
                     100 * rate.interval().high, others.empty() ? "" : "; ", sys::join(others, ", "));
}

std::string finding_text(const ExplainedFinding& finding, bool in_full) {
  const char* word = finding.good.attempt == nullptr ? "always " : "";
  std::string text = fmt::format("  {}{}\n    {}\n", word,
                                 sys::printable(sys::shorten(title_of(finding), 300)), rates_of(finding));
  if (!in_full) return text;
  text += report::indented(report::explanation(finding.exchange, kLinesOfAReply), "    ");
  if (finding.log.empty()) return text;
  return text + fmt::format("    log: {}:{}\n", sys::printable(finding.log.native()),
                            std::max(finding.exchange.log_line, 1));
}

std::string last_line(const Plan& plan, const Result& result) {
  const std::string tries =
      fmt::format("{} {}{}", plan.tries, plan.tries == 1 ? "try" : "tries",
                  plan.modes.size() > 1 ? fmt::format(" in each of {} modes", plan.modes.size()) : "");
  if (!result.findings.empty())
    return fmt::format("FAIL: {} failed or varied, in {}", sys::count_of(result.findings.size(), "check"),
                       tries);
  if (!result.is_whole) return "INCOMPLETE: not every try was made";
  if (result.checks == 0) return "INCOMPLETE: nothing was tested";
  return fmt::format("PASS: {} came out the same, in {}", sys::count_of(result.checks, "check"), tries);
}

}  // namespace

std::string mode_line(Mode mode, const model::Run& run) {
  const auto failed = std::ranges::count_if(run.attempts, [](const auto& attempt) {
    return attempt.standing == model::Standing::counts && !attempt.failures.empty();
  });
  return fmt::format("{:<9} {} of {} tries had a failure", name_of(mode), failed, run.attempts.size());
}

model::Verdict verdict_of(const Result& result) {
  if (!result.findings.empty()) return model::Verdict::fail;
  return result.is_whole && result.checks > 0 ? model::Verdict::pass : model::Verdict::incomplete;
}

std::string stress_text(const Plan& plan, const Result& result, const report::Style& style) {
  std::string text;
  for (auto first = result.findings.begin(); first != result.findings.end();) {
    const auto end =
        std::find_if(first, result.findings.end(), [&](const auto& one) { return one.job != first->job; });
    const size_t count = end - first;
    text += fmt::format("\n{}\n", style.paint(Colour::red, sys::printable(label_of(first->job))));
    for (size_t i = 0; i < std::min(count, kListedOfAJob); ++i)
      text += finding_text(first[static_cast<ptrdiff_t>(i)], i < kExplainedOfAJob);
    if (count > kListedOfAJob)
      text += fmt::format("  and {} more, which --format json lists\n", count - kListedOfAJob);
    first = end;
  }
  if (!result.untested.empty()) text += "\nNot tested\n";
  for (const auto& [job, reason] : result.untested)
    text += fmt::format("  {}  {}\n", sys::printable(label_of(job)), sys::printable(reason));
  return fmt::format("{}\n{}\n", text,
                     style.paint(report::colour_of(verdict_of(result)), last_line(plan, result)));
}

std::string stress_json(const Plan& plan, const Result& result) {
  using codec::Json;
  Json checks = Json::array();
  for (const auto& finding : result.findings) {
    const trends::Rate& rate = finding.rates.at(finding.mode);
    Json modes = Json::object();
    for (const auto& [mode, other] : finding.rates)
      modes[std::string(name_of(mode))] = {{"failed", other.failures}, {"of", other.tries}};
    const model::Failure& exchange = finding.exchange;
    checks.emplace_back(finding.job)
        .update({{"check", finding.check},
                 {"mode", name_of(finding.mode)},
                 {"failed", rate.failures},
                 {"of", rate.tries},
                 {"interval", {rate.interval().low, rate.interval().high}},
                 {"modes", std::move(modes)},
                 {"what", title_of(finding)},
                 {"place", report::or_null(exchange.place)},
                 {"command", report::or_null(exchange.command)},
                 {"failing_reply", report::or_null(exchange.detail)},
                 {"passing_reply", exchange.last_good ? Json(exchange.last_good->text) : Json()},
                 {"log", report::or_null(finding.log.native())}});
  }
  Json untested = Json::array();
  for (const auto& [job, reason] : result.untested) untested.emplace_back(job)["reason"] = reason;
  return codec::dump({{"format", 1},
                      {"verdict", verdict_of(result)},
                      {"tries", plan.tries},
                      {"checks", std::move(checks)},
                      {"untested", std::move(untested)}},
                     codec::Layout::indented);
}

}  // namespace stress
