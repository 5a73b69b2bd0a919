#include "report/repro_report.h"

#include "codec/model_json.h"
#include "report/console.h"
#include "report/findings.h"

namespace report {
namespace {

using codec::Json;
using judge::Recurrence;
using sys::printable;

constexpr size_t kLinesShown = 60;
constexpr size_t kLongestValue = 200;

std::string others_text(const model::JudgedRun& original, const judge::Quarry& quarry) {
  constexpr size_t kNamed = 5;
  if (quarry.others.empty()) return {};
  std::string text =
      fmt::format("{} failed or flaked too:\n", sys::count_of(quarry.others.size(), "other job"));
  for (size_t i = 0; i < std::min(quarry.others.size(), kNamed); ++i)
    text += fmt::format("  {}\n", printable(repro_command(original, quarry.others[i]->key())));
  return text + (quarry.others.size() > kNamed ? "  …\n" : "");
}

std::string differences_text(const model::ReproPlan& plan, const Style& style) {
  if (plan.differences.empty()) return "The debugger, compiler, driver and GPU are the same as there.\n";
  const auto shown = [](const std::string& value) { return value.empty() ? "none on record" : value; };
  std::vector<std::vector<Cell>> rows;
  for (const auto& [what, there, here] : plan.differences) {
    rows.push_back({{"  " + what}, {"there"}, {sys::shorten(shown(there), kLongestValue)}});
    rows.push_back({{""}, {"here"}, {here.empty() ? "none" : here}});
  }
  return style.paint(Colour::bold, "What differs here") + "\n" + table(rows, 3);
}

std::string withheld_text(const model::ReproPlan& plan, const Style& style) {
  if (plan.provenance == model::Provenance::own) return {};
  std::vector<std::vector<Cell>> rows;
  for (const auto& [what, value] : plan.withheld)
    rows.push_back({{"  " + sys::shorten(what, 60)}, {sys::shorten(value, 2 * kLongestValue)}});
  return "This database did not start that run, so it is read as data, and the tools are this machine's.\n" +
         (rows.empty() ? "" : style.paint(Colour::bold, "Not applied") + "\n" + table(rows, 2));
}

std::string failure_text(const model::Failure& failure) {
  return fmt::format("  {}\n{}", printable(sys::shorten(headline(failure), 300)),
                     quoted(explanation(failure), "    ", kLinesShown));
}

std::string rate_text(const judge::Tries& tries) {
  const judge::Rate rate = tries.rate();
  const judge::Interval interval = rate.interval();
  std::string text =
      fmt::format("Reproduced in {} of {} tries: {:.0f}% (95% interval: {:.1f}% to {:.1f}%)", rate.failures,
                  rate.tries, 100 * rate.value(), 100 * interval.low, 100 * interval.high);
  if (const int other = tries.counts[Recurrence::different]; other > 0)
    text += fmt::format("; {} failed in another way", other);
  if (const int skipped = tries.counts[Recurrence::skipped]; skipped > 0)
    text += fmt::format("; {} more skipped", skipped);
  return text + "\n";
}

std::string closing_line(const judge::Tries& tries, const Style& style) {
  const judge::Sequel& sequel = tries.sequel;
  const std::string what =
      sequel.failure == nullptr ? "" : printable(sys::shorten(headline(*sequel.failure), 200));
  switch (sequel.recurrence) {
    case Recurrence::reproduced: return style.paint(Colour::red, "REPRODUCED: " + what);
    case Recurrence::different: return style.paint(Colour::red, "FAILS IN ANOTHER WAY: " + what);
    case Recurrence::passed: return style.paint(Colour::green, "PASSED: it does not fail here");
    default: return style.paint(Colour::yellow, "SKIPPED: could not reproduce: " + printable(sequel.reason));
  }
}

}  // namespace

std::string repro_heading(const model::JudgedRun& original, const judge::Quarry& quarry,
                          const model::ReproPlan& plan, const Style& style) {
  std::string text =
      fmt::format("{} of run {}\n", style.paint(Colour::bold, printable(label_of(quarry.job->key()))),
                  printable(original.run.id));
  text += quarry.failures.empty()
              ? fmt::format("  had no failure there ({})\n", name_of(quarry.job->status))
              : fmt::format("  {}  (in {} of {})\n",
                            printable(sys::shorten(headline(*quarry.failures[0].failure), 300)),
                            quarry.attempts.failures, sys::count_of(quarry.attempts.tries, "attempt"));
  const model::Run tools{.environment = plan.run.environment, .settings = plan.run.settings};
  return text + others_text(original, quarry) + "\n" + run_heading(tools, "", "") + "\n" +
         differences_text(plan, style) + withheld_text(plan, style);
}

std::string repro_outcome(const judge::Quarry& quarry, const judge::Tries& tries, std::string_view transcript,
                          const Style& style) {
  const model::JobResult& job = tries.kept.judgement.jobs.at(0);
  const model::Failure* failure = tries.sequel.failure;
  std::string text = "\n";
  if (failure != nullptr) {
    text += failure_text(*failure);
    const size_t rest = job.failures.size() - 1;
    if (rest > 0) text += fmt::format("  and {}\n", sys::count_of(rest, "other failure"));
  } else if (tries.sequel.recurrence == Recurrence::skipped && !quarry.failures.empty() &&
             !tries.interrupted) {
    text += style.paint(Colour::bold, "The failure as it was stored") + "\n" +
            failure_text(*quarry.failures[0].failure);
    if (!transcript.empty())
      text += style.paint(Colour::bold, "Its transcript") + "\n" + quoted(transcript, "    ", kLinesShown);
  }
  if (job.deciding != nullptr) {
    const model::Attempt& attempt = *job.deciding;
    std::vector<std::vector<Cell>> rows = {
        {{"log"}, {log_position(tries.kept, attempt, failure != nullptr ? *failure : model::Failure())}},
        {{"build products"}, {path_of(tries.kept, attempt, "outputs")}}};
    if (tries.sequel.recurrence == Recurrence::skipped) rows.pop_back();
    for (const auto& name : attempt.evidence)
      rows.push_back({{"evidence"}, {path_of(tries.kept, attempt, name)}});
    text += table(rows, 2);
  }
  for (const auto& notice : notices(tries.kept)) text += printable(notice) + "\n";
  if (tries.counts.total() > 1) text += rate_text(tries);
  return text + closing_line(tries, style) + "\n";
}

std::string repro_json(const model::JudgedRun& original, const judge::Quarry& quarry,
                       const model::ReproPlan& plan, const judge::Tries& tries, std::string_view transcript) {
  const auto failure_json = [](const model::Failure* failure) {
    if (failure == nullptr) return Json();
    return Json{{"kind", failure->kind},
                {"check", failure->check ? Json(*failure->check) : Json()},
                {"cause", failure->cause},
                {"command", failure->command},
                {"detail", failure->detail}};
  };
  Json differences = Json::array();
  for (const auto& [what, there, here] : plan.differences)
    differences.push_back({{"what", what}, {"there", there}, {"here", here}});
  Json withheld = Json::array();
  for (const auto& [what, value] : plan.withheld) withheld.push_back({{"what", what}, {"value", value}});
  const judge::Rate rate = tries.rate();
  return codec::dump(
      {{"format", 1},
       {"run", original.run.id},
       {"job", quarry.job->key()},
       {"own", plan.provenance == model::Provenance::own},
       {"differences", differences},
       {"not_applied", withheld},
       {"sought", failure_json(quarry.failures.empty() ? nullptr : quarry.failures[0].failure)},
       {"outcome", model::name_of(tries.sequel.recurrence)},
       {"reason", tries.sequel.reason},
       {"failure", failure_json(tries.sequel.failure)},
       {"tries", tries.counts},
       {"rate", rate.value()},
       {"interval", {rate.interval().low, rate.interval().high}},
       {"directory", tries.kept.directory.native()},
       {"transcript", transcript}},
      codec::Layout::indented);
}

}  // namespace report
