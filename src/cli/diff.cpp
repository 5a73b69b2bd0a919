#include "judge/diff.h"

#include "cli/commands.h"
#include "flags/common_flags.h"
#include "judge/verdict.h"
#include "report/diff_report.h"
#include "report/output.h"

namespace cli {
namespace {

struct Options {
  std::string first;
  std::string second;
  fs::path database;
  bool all = false;
  bool shared = false;
  flags::Format format = flags::Format::text;
};

// RUN, or RUN:TOOLCHAIN. A path may hold a colon too.
std::pair<std::string, std::string> split_side(const std::string& text) {
  const size_t colon = text.rfind(':');
  std::error_code error;
  if (colon == std::string::npos || fs::exists(text, error)) return {text, ""};
  return {colon == 0 ? "latest" : text.substr(0, colon), text.substr(colon + 1)};
}

model::JudgedRun load_side(const std::string& name, const std::string& toolchain, const fs::path& database,
                           const store::ComparedRun& compared) {
  archive::FoundRun found = archive::find_run(name, database, compared);
  model::JudgedRun judged = judge::judged(std::move(found.run), found.directory);
  sys::Strings names;
  for (const auto& one : judged.judgement.toolchains) names.push_back(one.name);
  if (!toolchain.empty() && !sys::has(names, toolchain))
    sys::fail("{} has no toolchain \"{}\"; it has {}", name, toolchain, sys::join(names, ", "));
  return judged;
}

int show_diff(const Options& options) {
  const auto [first, first_toolchain] = split_side(options.first);
  const auto [second, second_toolchain] = split_side(options.second);
  // The second comes first, since branch=NAME means that branch's results for its jobs.
  const model::JudgedRun after = load_side(second, second_toolchain, options.database, {});
  model::Run wanted{.id = after.run.id,
                    .started = after.run.started,
                    .labels = after.run.labels,
                    .environment = after.run.environment,
                    .settings = after.run.settings};
  for (model::Job job : after.run.plan) {
    if (!second_toolchain.empty() && job.key.toolchain != second_toolchain) continue;
    if (!first_toolchain.empty()) job.key.toolchain = first_toolchain;
    wanted.plan.push_back(std::move(job));
  }
  // Two toolchains of one run are a fair comparison.
  if (first_toolchain != second_toolchain && !first_toolchain.empty() && !second_toolchain.empty())
    std::tie(wanted.id, wanted.started) = std::pair("", 0);
  const model::JudgedRun before =
      load_side(first, first_toolchain, options.database, store::compared_run(wanted));

  const report::ComparedRuns comparison{
      options.first, options.second, {&before, first_toolchain}, {&after, second_toolchain}};
  const judge::Diff diff = judge::diff(comparison.before, comparison.after,
                                       options.shared ? judge::Extent::shared : judge::Extent::all);
  const auto length = options.all ? report::Length::whole : report::Length::brief;
  report::print(stdout, options.format == flags::Format::json
                            ? report::diff_json(comparison, diff)
                            : report::diff_text(comparison, diff, length, report::Style::of(stdout)));
  return flags::exit_code(verdict_of(diff));
}

}  // namespace

void add_diff(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("diff", "Compare two runs, toolchains or .sum files; exit 1 on a regression");
  auto& options = flags.keep<Options>();
  flags.option("A", "A", options.first,
               "The older: an id, latest, previous, last-green, branch=NAME, a run directory or a .sum; "
               "RUN:TOOLCHAIN takes one toolchain");
  flags.option("B", "B", options.second, "The newer, in the same way");
  flags.require("A");
  flags.require("B");
  flags.flag("--all", options.all, "List every check, and not only the first of each kind");
  flags.flag("--shared-only", options.shared, "Compare only the jobs that both have");
  flags::add_database_flag(flags, options.database);
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return show_diff(options); });
}

}  // namespace cli
