#include "cli/commands.h"
#include "cluster/merge_shards.h"
#include "flags/common_flags.h"
#include "report/console.h"
#include "report/github.h"
#include "report/json_report.h"
#include "report/output.h"

namespace cli {
namespace {

struct Options {
  cluster::MergeRequest request;
  sys::Strings places;
  sys::Strings labels;
  model::FailOn fail_on = model::FailOn::any;
  flags::Format format = flags::Format::text;
};

int merge(const flags::Flags& flags, Options& options) {
  cluster::MergeRequest& request = options.request;
  request.places.assign(options.places.begin(), options.places.end());
  request.labels = flags::parse_labels(options.labels);
  if (flags.given("--fail-on")) request.fail_on = options.fail_on;
  const auto show = [&](const model::JudgedRun& judged) {
    std::FILE* screen = options.format == flags::Format::json ? stderr : stdout;
    report::GithubStep github(screen);
    report::print(screen, report::run_heading(judged.run, "", "") +
                              report::console_report(judged, report::Style::of(screen)));
    if (options.format == flags::Format::json) report::print(stdout, report::json_report(judged));
    github.publish(judged);
    return flags::exit_code(judged.judgement.verdict);
  };
  return flags::exit_code(cluster::merge_shards(request, show).judgement.verdict);
}

}  // namespace

void add_merge(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("merge", "Make one run of the shards of `run --shard`, and give its verdict");
  auto& options = flags.keep<Options>();
  live::ExecutionOptions& execution = options.request.execution;
  flags.options("DIRS", "DIRS", options.places, flags::Flags::Many::following,
                "The shards' run directories, or directories that hold them");
  flags.require("DIRS");
  flags::add_database_flag(flags, execution.database);
  flags.option("--out", "DIR", execution.out,
               "The merged run's directory, new or empty (default: .dejaroc/runs/ID)");
  flags.options("--label", "KEY=VALUE", options.labels, flags::Flags::Many::repeated,
                "Added to the labels that the shards agree on; may be repeated");
  flags.option("--history", "FILE", execution.history,
               "Updated with every job's duration; the next run's --timings");
  flags.option("--baseline", "RUN", options.request.execution.baseline,
               "Mark the failures that this run had too");
  flags.choice("--fail-on", options.fail_on, "With new, failures that the baseline has too fail nothing");
  flags::add_upload_flags(flags, execution.upload);
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return merge(flags, options); });
}

}  // namespace cli
