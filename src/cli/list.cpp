#include "cli/commands.h"
#include "flags/common_flags.h"
#include "live/plan_run.h"
#include "report/json_report.h"
#include "report/output.h"
#include "report/style.h"

namespace cli {
namespace {

struct Options {
  live::RunRequest request;
  flags::Format format = flags::Format::text;
};

int list(const Options& options) {
  const model::Run run = live::select_jobs(options.request).run;
  std::string text;
  for (const auto& job : run.plan) {
    const std::string remark = !job.left_out.empty()             ? "  " + job.left_out
                               : job.gpu != model::GpuNeed::none ? "  GPU"
                                                                 : "";
    text += sys::printable(label_of(job.key) + remark) + "\n";
  }
  report::print(stdout, options.format == flags::Format::json ? report::json_plan(run) : text);
  return flags::kPass;
}

}  // namespace

void add_list(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("list", "Print the jobs that `run` would run");
  auto& options = flags.keep<Options>();
  flags::add_selection_flags(flags, options.request);
  flags.choice("--gpu", options.request.selection.gpu, "With off, GPU jobs are marked as left out");
  flags::add_database_flag(flags, options.request.execution.database);
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return list(options); });
}

}  // namespace cli
