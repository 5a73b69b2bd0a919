#include "repro/report.h"

#include "codec/model_json.h"
#include "report/console.h"
#include "report/wording.h"

namespace repro {
namespace {

using codec::Json;
using sys::printable;

constexpr size_t kLinesShown = 60;
constexpr size_t kLongestValue = 200;

std::string others_text(const model::JudgedRun& original, const Target& target) {
  constexpr size_t kNamed = 5;
  if (target.others.empty()) return {};
  std::string text =
      fmt::format("{} failed or flaked too:\n", sys::count_of(target.others.size(), "other job"));
  for (size_t i = 0; i < std::min(target.others.size(), kNamed); ++i)
    text += fmt::format("  {}\n", printable(report::repro_command(original, target.others[i]->key())));
  return text + (target.others.size() > kNamed ? "  …\n" : "");
}

std::string differences_text(const model::ReproPlan& plan, const report::Style& style) {
  if (plan.differences.empty()) return "The debugger, compiler, driver and GPU are the same as there.\n";
  const auto shown = [](const std::string& value) { return value.empty() ? "none on record" : value; };
  std::vector<std::vector<report::Cell>> rows;
  for (const auto& one : plan.differences) {
    rows.push_back({{"  " + one.what}, {"there"}, {sys::shorten(shown(one.before), kLongestValue)}});
    rows.push_back({{""}, {"here"}, {one.after.empty() ? "none" : sys::shorten(one.after, kLongestValue)}});
  }
  return style.paint(report::Colour::bold, "What differs here") + "\n" + report::table(rows, 3);
}

std::string withheld_text(const model::ReproPlan& plan, const report::Style& style) {
  if (plan.provenance == model::Provenance::own) return {};
  std::vector<std::vector<report::Cell>> rows;
  for (const auto& [what, value] : plan.withheld)
    rows.push_back({{"  " + sys::shorten(what, 60)}, {sys::shorten(value, 2 * kLongestValue)}});
  return "This database did not start that run, so it is read as data, and the tools are this machine's.\n" +
         (rows.empty() ? ""
                       : style.paint(report::Colour::bold, "Not applied") + "\n" + report::table(rows, 2));
}

std::string failure_text(const model::Failure& failure) {
  return fmt::format("  {}\n{}", printable(sys::shorten(report::headline(failure), 300)),
                     report::indented(report::explanation(failure, kLinesShown), "    "));
}

std::string rate_text(const Tries& tries) {
  const trends::Rate rate = tries.rate();
  const trends::Interval interval = rate.interval();
  std::string text =
      fmt::format("Reproduced in {} of {} tries: {:.0f}% (95% interval: {:.1f}% to {:.1f}%)", rate.failures,
                  rate.tries, 100 * rate.value(), 100 * interval.low, 100 * interval.high);
  if (const int other = tries.counts[RerunOutcome::different]; other > 0)
    text += fmt::format("; {} failed in another way", other);
  if (const int skipped = tries.counts[RerunOutcome::skipped]; skipped > 0)
    text += fmt::format("; {} more skipped", skipped);
  return text + "\n";
}

std::string closing_line(const Tries& tries, const report::Style& style) {
  const RerunResult& rerun_result = tries.rerun_result;
  const std::string what = rerun_result.failure == nullptr
                               ? ""
                               : printable(sys::shorten(report::headline(*rerun_result.failure), 200));
  switch (rerun_result.outcome) {
    case RerunOutcome::reproduced: return style.paint(report::Colour::red, "REPRODUCED: " + what);
    case RerunOutcome::different: return style.paint(report::Colour::red, "FAILS IN ANOTHER WAY: " + what);
    case RerunOutcome::passed: return style.paint(report::Colour::green, "PASSED: it does not fail here");
    default:
      return style.paint(report::Colour::yellow,
                         "SKIPPED: could not reproduce: " + printable(rerun_result.reason));
  }
}

}  // namespace

std::string repro_heading(const model::JudgedRun& original, const Target& target,
                          const model::ReproPlan& plan, const report::Style& style) {
  std::string text =
      fmt::format("{} of run {}\n", style.paint(report::Colour::bold, printable(label_of(target.job->key()))),
                  printable(original.run.id));
  text += target.failures.empty()
              ? fmt::format("  had no failure there ({})\n", name_of(target.job->status))
              : fmt::format("  {}  (in {} of {})\n",
                            printable(sys::shorten(report::headline(*target.failures[0].failure), 300)),
                            target.attempts.failures, sys::count_of(target.attempts.tries, "attempt"));
  const model::Run tools{
      .environment = plan.run.environment, .settings = plan.run.settings, .plan = plan.run.plan};
  return text + others_text(original, target) + "\n" + report::run_heading(tools, "", "") + "\n" +
         differences_text(plan, style) + withheld_text(plan, style);
}

std::string repro_outcome(const Target& target, const Tries& tries, std::string_view transcript,
                          const report::Style& style) {
  const model::JobResult& job = tries.kept.judgement.jobs.at(0);
  const model::Failure* failure = tries.rerun_result.failure;
  std::string text = "\n";
  if (failure != nullptr) {
    text += failure_text(*failure);
    const size_t rest = job.failures.size() - 1;
    if (rest > 0) text += fmt::format("  and {}\n", sys::count_of(rest, "other failure"));
  } else if (tries.rerun_result.outcome == RerunOutcome::skipped && !target.failures.empty() &&
             !tries.interrupted) {
    text += style.paint(report::Colour::bold, "The failure as it was stored") + "\n" +
            failure_text(*target.failures[0].failure);
    if (!transcript.empty())
      text += style.paint(report::Colour::bold, "Its transcript") + "\n" +
              report::quoted(transcript, "    ", kLinesShown);
  }
  if (job.deciding != nullptr) {
    const model::Attempt& attempt = *job.deciding;
    std::vector<std::vector<report::Cell>> rows = {
        {{"log"},
         {report::log_position(tries.kept, attempt, failure != nullptr ? *failure : model::Failure())}},
        {{"build products"}, {report::path_of(tries.kept, attempt, "outputs")}}};
    if (tries.rerun_result.outcome == RerunOutcome::skipped) rows.pop_back();
    for (const auto& name : attempt.evidence)
      rows.push_back({{"evidence"}, {report::path_of(tries.kept, attempt, name)}});
    text += report::table(rows, 2);
  }
  for (const auto& notice : tries.kept.findings.notices) text += printable(notice) + "\n";
  if (tries.counts.total() > 1) text += rate_text(tries);
  return text + closing_line(tries, style) + "\n";
}

std::string repro_json(const model::JudgedRun& original, const Target& target, const model::ReproPlan& plan,
                       const Tries& tries, std::string_view transcript) {
  const auto failure_json = [](const model::Failure* failure) {
    if (failure == nullptr) return Json();
    return Json{{"kind", failure->kind},
                {"check", failure->check ? Json(*failure->check) : Json()},
                {"cause", failure->cause},
                {"command", failure->command},
                {"detail", failure->detail}};
  };
  Json differences = Json::array();
  for (const auto& one : plan.differences)
    differences.push_back({{"what", one.what}, {"there", one.before}, {"here", one.after}});
  Json withheld = Json::array();
  for (const auto& [what, value] : plan.withheld) withheld.push_back({{"what", what}, {"value", value}});
  const trends::Rate rate = tries.rate();
  return codec::dump(
      {{"format", 1},
       {"run", original.run.id},
       {"job", target.job->key()},
       {"own", plan.provenance == model::Provenance::own},
       {"differences", differences},
       {"not_applied", withheld},
       {"sought", failure_json(target.failures.empty() ? nullptr : target.failures[0].failure)},
       {"outcome", model::name_of(tries.rerun_result.outcome)},
       {"reason", tries.rerun_result.reason},
       {"failure", failure_json(tries.rerun_result.failure)},
       {"tries", tries.counts},
       {"rate", rate.value()},
       {"interval", {rate.interval().low, rate.interval().high}},
       {"directory", tries.kept.directory.native()},
       {"transcript", transcript}},
      codec::Layout::indented);
}

}  // namespace repro
