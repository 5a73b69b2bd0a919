#include "app/merge_shards.h"
#include "cli/commands.h"
#include "cli/common_flags.h"
#include "report/console.h"
#include "report/github.h"
#include "report/json_report.h"

namespace cli {
namespace {

struct Options {
  app::MergeRequest request;
  sys::Strings places;
  sys::Strings labels;
  model::FailOn fail_on = model::FailOn::any;
  Format format = Format::text;
};

int merge(const Flags& flags, Options& options) {
  app::MergeRequest& request = options.request;
  request.places.assign(options.places.begin(), options.places.end());
  request.labels = parse_labels(options.labels);
  if (flags.given("--fail-on")) request.fail_on = options.fail_on;
  const model::JudgedRun judged = app::merge_shards(request);

  std::FILE* screen = options.format == Format::json ? stderr : stdout;
  report::GithubStep github(screen);
  report::print(screen, report::run_heading(judged.run, "", "") +
                            report::console_report(judged, report::Style::of(screen)));
  if (options.format == Format::json) report::print(stdout, report::json_report(judged));
  github.publish(judged);
  return exit_code(judged.judgement.verdict);
}

}  // namespace

void add_merge(Flags& program) {
  Flags& flags =
      program.subcommand("merge", "Make one run of the shards of `run --shard`, and give its verdict");
  auto& options = flags.keep<Options>();
  app::Conduct& conduct = options.request.conduct;
  flags.options("DIRS", "DIRS", options.places, Flags::Many::following,
                "The shards' run directories, or directories that hold them");
  flags.require("DIRS");
  add_database_flag(flags, conduct.database);
  flags.option("--out", "DIR", conduct.out,
               "The merged run's directory, new or empty (default: .dejaroc/runs/ID)");
  flags.options("--label", "KEY=VALUE", options.labels, Flags::Many::repeated,
                "Added to the labels that the shards agree on; may be repeated");
  flags.option("--history", "FILE", conduct.history,
               "Updated with every job's duration; the next run's --timings");
  flags.option("--baseline", "RUN", options.request.baseline, "Mark the failures that this run had too");
  flags.choice("--fail-on", options.fail_on, "With new, failures that the baseline has too fail nothing");
  add_upload_flags(flags, conduct.upload);
  add_format_flag(flags, options.format);
  flags.action([&] { return merge(flags, options); });
}

}  // namespace cli
