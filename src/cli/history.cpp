#include "store/history.h"

#include "cli/commands.h"
#include "flags/common_flags.h"
#include "model/subject.h"
#include "report/history_report.h"
#include "report/output.h"
#include "store/runs.h"

// `history` and `flaky`, which look through one window at the stored runs.
namespace cli {
namespace {

constexpr size_t kMostSeries = 6;

struct Options {
  std::string file;
  fs::path database;
  store::Window window;
  int rows = 0;
  bool all = false;
  flags::Format format = flags::Format::text;

  size_t most_rows() const { return all ? SIZE_MAX : rows; }
};

store::Database open_existing(const fs::path& path) {
  if (!fs::exists(path)) sys::fail("there is no database {}; run or import something, or give --db", path);
  return store::Database::for_reading(path);
}

std::string choose_file(const store::Database& database, const std::string& text) {
  const sys::Strings files = store::files_named(database, text);
  if (files.empty()) sys::fail("no run in {} has a file \"{}\"", database.path(), text);
  if (files.size() > 1) sys::fail("\"{}\" fits several files: {}", text, sys::join(files, ", "));
  return files[0];
}

std::vector<model::Difference> shifts_at_start(const store::Database& database,
                                               const trends::Series& series) {
  if (!series.streak || series.streak->last_good == nullptr) return {};
  const trends::PastResult& good = *series.streak->last_good;
  const trends::PastResult& bad = *series.streak->first_bad;
  auto before = store::load_setup(database, good.run).value();
  auto after = store::load_setup(database, bad.run).value();
  // A shard's host is not the run's.
  before.environment.host = good.host;
  after.environment.host = bad.host;
  return differences(under_toolchain(subject_of(before), series.configuration().toolchain),
                     subject_of(after));
}

int show_history(const Options& options) {
  const store::Database database = open_existing(options.database);
  report::FileHistory history{choose_file(database, options.file)};
  const auto results = store::file_history(database, history.file, options.window);
  if (results.empty()) sys::fail("none of the chosen runs, toolchains and boards has {}", history.file);
  for (auto& series : trends::series_of(results)) {
    if (!options.all && history.series.size() == kMostSeries) {
      ++history.older_series;
      continue;
    }
    auto changes = shifts_at_start(database, series);
    history.series.push_back({std::move(series), std::move(changes)});
  }
  history.associations = trends::associations_in(results);
  report::print(stdout, options.format == flags::Format::json
                            ? report::history_json(history, options.most_rows())
                            : report::history_text(history, options.most_rows(), report::Style::of(stdout)));
  return flags::kPass;
}

int show_flaky(const Options& options) {
  const auto jobs = store::flaky_jobs(open_existing(options.database), options.window);
  report::print(stdout, options.format == flags::Format::json
                            ? report::flaky_json(jobs, options.most_rows())
                            : report::flaky_text(jobs, options.most_rows(), report::Style::of(stdout)));
  return flags::kPass;
}

void add_window_flags(flags::Flags& flags, Options& options, std::string_view rows) {
  flags::add_database_flag(flags, options.database);
  flags::add_format_flag(flags, options.format);
  flags.option("--last", "N", options.window.last_runs, 1, "Look only at the newest N runs (default: all)");
  flags.option("--limit", "N", options.rows, 1,
               fmt::format("List so many {} (default: {})", rows, options.rows));
  flags.flag("--all", options.all, "List everything");
  // A --toolchain that is set for `run` must not hide history.
  flags.command_line_only();
  flags.option("--branch", "NAME", options.window.branch, "Only runs with this branch label");
  flags.option("--toolchain", "NAME", options.window.toolchain, "Only this toolchain");
  flags.option("--board", "NAME", options.window.board, "Only this target board");
}

}  // namespace

void add_history(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("history", "Show a file's results over runs, and where a failure began");
  auto& options = flags.keep<Options>();
  options.rows = 10;
  flags.option("FILE", "FILE", options.file, "A test file, such as gdb.dwarf2/x.exp, or just x");
  flags.require("FILE");
  add_window_flags(flags, options, "runs of each configuration");
  flags.action([&] { return show_history(options); });
}

void add_flaky(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("flaky", "Rank jobs by how often they flake");
  auto& options = flags.keep<Options>();
  options.rows = 20;
  add_window_flags(flags, options, "jobs");
  flags.action([&] { return show_flaky(options); });
}

}  // namespace cli
