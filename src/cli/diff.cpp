#include "judge/diff.h"

#include "cli/commands.h"
#include "cli/run_argument.h"
#include "flags/common_flags.h"
#include "report/diff_report.h"
#include "report/output.h"

namespace cli {
namespace {

struct Options {
  std::string first = "previous";
  std::string second;
  RunSource source;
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

model::JudgedRun load_side(const std::string& name, const std::string& toolchain, const RunSource& source,
                           const store::ComparedRun& compared) {
  model::JudgedRun judged = source.load(name, compared);
  sys::Strings names;
  for (const auto& one : judged.judgement.toolchains) names.push_back(one.name);
  if (!toolchain.empty() && !sys::has(names, toolchain))
    sys::fail("{} has no toolchain \"{}\"; it has {}", name, toolchain, sys::join(names, ", "));
  return judged;
}

int show_diff(const Options& options) {
  const auto [first, first_toolchain] = split_side(options.first);
  const std::string suffix = first_toolchain.empty() ? "" : ":" + first_toolchain;
  const std::string second_title = options.second.empty() ? "latest" + suffix : options.second;
  const auto [second, second_toolchain] = split_side(second_title);
  // The second comes first, since branch=NAME means that branch's results for its jobs.
  const model::JudgedRun after = load_side(second, second_toolchain, options.source, {});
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
  model::JudgedRun before = load_side(first, first_toolchain, options.source, store::compared_run(wanted));
  std::string first_title = options.first;
  // Whoever names only the latest run asks what it changed.
  if (options.second.empty() && before.run.id == after.run.id) {
    before = load_side("previous", first_toolchain, options.source, store::compared_run(wanted));
    first_title = "previous" + suffix;
  }

  const report::ComparedRuns comparison{
      first_title, second_title, {&before, first_toolchain}, {&after, second_toolchain}};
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
  flags.option(
      "A", "A", options.first,
      "The older: an id, latest, previous (the default), last-green, branch=NAME, a run directory or a "
      ".sum; RUN:TOOLCHAIN takes one toolchain");
  flags.option("B", "B", options.second, "The newer, in the same way (default: latest)");
  flags.flag("--all", options.all, "List every check, and not only the first of each kind");
  flags.flag("--shared-only", options.shared, "Compare only the jobs that both have");
  options.source.declare(flags);
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return show_diff(options); });
}

}  // namespace cli
