#include "cli/commands.h"

#include <optional>
#include <set>
#include "archive/import_results.h"
#include "flags/common_flags.h"
#include "judge/verdict.h"
#include "live/earlier_sources.h"
#include "live/plan_run.h"
#include "report/console.h"
#include "report/json_report.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/output.h"
#include "xfail/expectations.h"

namespace cli {
namespace {

enum class ReportFormat { text, json, junit, markdown };
constexpr auto names_of(ReportFormat /*tag*/) { return std::array{"text", "json", "junit", "markdown"}; }

struct Options {
  std::string run = "latest";
  fs::path database;
  sys::Strings xfail_files;
  std::string baseline;
  model::FailOn fail_on = model::FailOn::any;
  bool strict = false;
  ReportFormat format = ReportFormat::text;
};

std::string render(const model::JudgedRun& judged, ReportFormat format) {
  switch (format) {
    case ReportFormat::json: return report::json_report(judged);
    case ReportFormat::junit: return report::junit_report(judged);
    case ReportFormat::markdown: return report::markdown_report(judged);
    default:
      return report::run_heading(judged.run, "", "") +
             report::console_report(judged, report::Style::of(stdout));
  }
}

std::set<std::string> versions_of_lists(const model::Run& run) {
  std::set<std::string> versions;
  for (const auto& list : run.expectations) versions.insert(list.version);
  return versions;
}

// A report repeats the run's verdict, unless it is asked for another or says why it differs.
void choose_lists(const flags::Flags& flags, const Options& options, model::Run& run) {
  if (flags.borrowed("--xfail") && !archive::is_plain_sum(run)) return;
  const auto own = versions_of_lists(run);
  xfail::replace_lists(run, options.xfail_files, options.database);
  if (sys::has(flags.typed(), "--xfail") || archive::is_plain_sum(run) || versions_of_lists(run) == own)
    return;
  run.remarks.push_back(
      fmt::format("This report goes by {}, which a variable or the config file gives as --xfail, and not by "
                  "the run's own lists.",
                  sys::join(options.xfail_files, " and ")));
}

int show_report(const flags::Flags& flags, const Options& options) {
  archive::FoundRun found = archive::find_run(options.run, options.database);
  model::Run& run = found.run;
  choose_lists(flags, options, run);
  run.policy.strict = run.policy.strict || options.strict;
  if (flags.given("--fail-on")) run.policy.fail_on = options.fail_on;
  if (!options.baseline.empty() || run.baseline_id.empty())
    live::attach_baseline(run, options.baseline, options.database);

  const model::JudgedRun judged =
      options.baseline.empty() ? judge::judged(std::move(run), found.directory)
                               : live::judged_in_hindsight(std::move(found), {.database = options.database,
                                                                              .baseline = options.baseline});
  std::optional<report::CommandFence> fence;
  if (options.format == ReportFormat::text) fence.emplace(stdout);
  report::print(stdout, render(judged, options.format));
  return flags::exit_code(judged.judgement.verdict);
}

}  // namespace

void add_report(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("report", "Judge a run again from its record, and exit with its verdict");
  auto& options = flags.keep<Options>();
  flags.option("RUN", "RUN", options.run,
               "An id, latest (the default), previous, last-green, branch=NAME, a run directory or a .sum");
  flags::add_database_flag(flags, options.database);
  flags::add_xfail_flag(
      flags, options.xfail_files,
      "Judge by these expectations, or list=NAME of the database, and not by the run's own");
  flags.option("--baseline", "RUN", options.baseline, "Mark the failures that this run had too");
  flags.choice("--fail-on", options.fail_on, "With new, failures that the baseline has too fail nothing");
  flags.flag("--strict", options.strict, "Also fail on flaky, fixed, XPASS, KPASS and expired entries");
  flags.choice("--format", options.format, "How to print (default: text)");
  flags.action([&] { return show_report(flags, options); });
}

}  // namespace cli
