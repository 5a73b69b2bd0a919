#include "store/triage.h"

#include <utility>

#include "cli/commands.h"
#include "cli/history_window.h"
#include "report/output.h"
#include "report/triage_report.h"
#include "xfail/expectations.h"

namespace cli {
namespace {

struct Options : WindowOptions {
  sys::Strings xfail_files;
  bool pull_requests = false;
};

int show_triage(const Options& options) {
  store::TriageQuery query{
      .window = options.window, .pull_requests = options.pull_requests, .limit = options.most_rows()};
  if (!options.xfail_files.empty()) {
    query.lists =
        xfail::choose_lists({options.xfail_files.begin(), options.xfail_files.end()}, {}, options.database)
            .lists;
  }
  const trends::Triage triage = store::triage(open_existing(options.database), std::move(query));
  report::print(stdout, options.format == flags::Format::json
                            ? codec::dump(report::triage_document(triage), codec::Layout::indented)
                            : report::triage_text(triage, report::Style::of(stdout)));
  return flags::kPass;
}

}  // namespace

void add_triage(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("triage", "Rank the causes of failures by the jobs and runs that they cost");
  auto& options = flags.keep<Options>();
  options.rows = 10;
  flags.options("--xfail", "FILE", options.xfail_files, flags::Flags::Many::repeated,
                "Take owners and bugs from this list too");
  add_window_flags(flags, options, "causes");
  flags.flag("--pull-requests", options.pull_requests, "Count the runs of pull requests too");
  flags.action([&] { return show_triage(options); });
}

}  // namespace cli
