#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "archive/run_list.h"
#include "cli/commands.h"
#include "cli/history_window.h"
#include "flags/common_flags.h"
#include "report/json_values.h"
#include "report/output.h"
#include "report/style.h"
#include "server/views.h"

namespace cli {
namespace {

using report::Cell;
using report::Colour;

struct Options {
  fs::path database;
  std::string branch;
  int limit = 20;
  bool all = false;
  flags::Format format = flags::Format::text;
};

std::string notes_on(const archive::ListedRun& run) {
  sys::Strings notes;
  if (run.latest) notes.emplace_back("latest");
  if (run.row.origin != model::Origin::run) notes.emplace_back(name_of(run.row.origin));
  if (!run.row.pull_request.empty()) notes.push_back("pull request " + run.row.pull_request);
  return sys::join(notes, ", ");
}

std::vector<Cell> cells_of(const archive::ListedRun& run) {
  const store::RunRow& row = run.row;
  const auto known = [&](const std::string& text) { return run.unfinished ? "" : text; };
  // The last word of "GNU gdb (Debian 13.1-3) 13.1".
  const std::string version = run.debugger.substr(run.debugger.rfind(' ') + 1);
  return {{row.id},
          run.unfinished ? Cell{"unfinished", Colour::yellow}
                         : Cell{std::string(name_of(row.verdict)), report::colour_of(row.verdict)},
          {std::to_string(row.jobs)},
          {known(std::to_string(row.failed))},
          {known(std::to_string(row.flaky))},
          {row.seconds > 0 ? sys::duration_text(row.seconds) : ""},
          {sys::shorten(version, 30)},
          {sys::shorten(sys::join(run.toolchains, ","), 30)},
          {sys::shorten(row.branch, 40)},
          {row.commit.substr(0, 12)},
          {notes_on(run)}};
}

std::string runs_text(const archive::RunList& list, const report::Style& style) {
  if (list.runs.empty()) return "There is no such run.\n";
  std::vector<std::vector<Cell>> rows(1);
  for (const char* title : {"run", "verdict", "jobs", "failed", "flaky", "time", "debugger", "toolchains",
                            "branch", "commit", ""})
    rows[0].push_back({title, *title == '\0' ? Colour::none : Colour::bold});
  for (const auto& run : list.runs) rows.push_back(cells_of(run));
  for (auto column = std::ssize(rows[0]) - 1; column >= 0; --column) {
    if (std::any_of(rows.begin() + 1, rows.end(), [&](auto& row) { return !row[column].text.empty(); }))
      continue;
    for (auto& row : rows) row.erase(row.begin() + column);
  }
  const size_t older = list.total - list.runs.size();
  return report::table(rows, rows[0].size(), style) +
         (older == 0
              ? ""
              : fmt::format("Not shown: {}; see --limit and --all.\n", sys::count_of(older, "older run")));
}

std::string runs_json(const archive::RunList& list) {
  codec::Json runs = codec::Json::array();
  for (const auto& run : list.runs) {
    codec::Json& json = runs.emplace_back(server::run_row_json(run.row));
    for (const char* key : {"verdict", "seconds", "failed", "flaky", "checks"}) {
      if (run.unfinished) json[key] = nullptr;
    }
    json["latest"] = run.latest;
    json["debugger"] = report::or_null(run.debugger);
    json["toolchains"] = run.toolchains;
    json["directory"] = report::or_null(run.directory.native());
  }
  return codec::dump({{"format", 1}, {"total", list.total}, {"runs", std::move(runs)}},
                     codec::Layout::indented);
}

int show_runs(const Options& options) {
  const auto list = archive::list_runs(open_existing(options.database), options.branch,
                                       options.all ? SIZE_MAX : options.limit);
  report::print(stdout, options.format == flags::Format::json ? runs_json(list)
                                                              : runs_text(list, report::Style::of(stdout)));
  return flags::kPass;
}

}  // namespace

void add_runs(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("runs", "List the runs in the database, newest first");
  auto& options = flags.keep<Options>();
  flags::add_database_flag(flags, options.database);
  flags::add_format_flag(flags, options.format);
  flags.option("-n,--limit", "N", options.limit, 1, "List so many runs (default: 20)");
  flags.flag("--all", options.all, "List every run");
  flags.command_line_only();
  flags.option("--branch", "NAME", options.branch, "Only runs with this branch label");
  flags.action([&] { return show_runs(options); });
}

}  // namespace cli
