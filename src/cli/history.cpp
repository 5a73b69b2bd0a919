#include "store/history.h"

#include "cli/commands.h"
#include "cli/history_window.h"
#include "model/file_names.h"
#include "model/subject.h"
#include "report/history_report.h"
#include "report/output.h"
#include "store/runs.h"

// `history` and `flaky`.
namespace cli {
namespace {

constexpr size_t kMostSeries = 6;

struct Options : WindowOptions {
  std::string file;
};

std::string choose_file(const store::Database& database, const std::string& text) {
  const sys::Strings files = store::files_named(database, text);
  if (files.empty()) sys::fail("no run in {} has a file \"{}\"", database.path(), text);
  model::refuse_ambiguous(text, files);
  if (files.size() > 1)
    sys::fail("\"{}\" stands for {} files; name one, such as {}", text, files.size(), files[0]);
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
