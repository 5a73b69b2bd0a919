#include <charconv>

#include "archive/collect_garbage.h"
#include "archive/find_run.h"
#include "cli/commands.h"
#include "flags/common_flags.h"
#include "report/output.h"
#include "sys/clock.h"

namespace cli {
namespace {

struct Options {
  archive::GcRequest request{.runs = archive::kDefaultRuns};
  int keep = 0;
  std::string older_than;
  flags::Format format = flags::Format::text;
};

double seconds_in(const std::string& age) {
  static const std::map<std::string, double> units = {{"h", 3600}, {"d", sys::kDay}, {"w", 7 * sys::kDay}};
  unsigned number = 0;
  const auto [rest, error] = std::from_chars(age.data(), age.data() + age.size(), number);
  const auto unit = units.find(sys::lower(sys::trim(rest)));
  if (error != std::errc() || unit == units.end())
    sys::fail<sys::UsageError>("--older-than takes an age such as 12h, 30d or 8w, not \"{}\"", age);
  return number * unit->second;
}

int collect(const flags::Flags& flags, Options& options) {
  store::Retention& retention = options.request.retention;
  if (flags.given("--keep")) retention.newest = options.keep;
  if (flags.given("--older-than"))
    retention.started_since = sys::wall_time() - seconds_in(options.older_than);
  // A variable or the config file may name the database for every command, so only the flag counts.
  retention.removes_uploads = sys::has(flags.typed(), "--db");
  if (!retention.newest && !retention.started_since)
    sys::fail<sys::UsageError>("say what is to go: --keep N, --older-than AGE, or both");
  if (flags.given("--runs") && !fs::is_directory(options.request.runs))
    sys::fail("--runs {} is not a directory", options.request.runs);
  if (flags.given("--db") && !fs::exists(options.request.database))
    report::print(stderr, sys::printable(fmt::format("dejaroc: warning: there is no database {}",
                                                     options.request.database)) +
                              "\n");
  const archive::GcResult result = archive::collect_garbage(options.request);
  report::print(stdout,
                options.format == flags::Format::json ? archive::gc_json(result) : archive::gc_text(result));
  if (!result.error.empty()) sys::fail("cannot drop the old logs: {}", result.error);
  return flags::kPass;
}

}  // namespace

void add_gc(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("gc", "Remove the files and logs of old runs; with --db, old uploads too");
  auto& options = flags.keep<Options>();
  flags.option("--keep", "N", options.keep, 0, "Remove all but the newest N runs, and the newest N repros");
  flags.option("--older-than", "AGE", options.older_than, "Remove the runs that are older: 12h, 30d, 8w");
  flags.flag("-n,--dry-run", options.request.dry_run, "Only say what would go");
  flags::add_database_flag(flags, options.request.database);
  flags::add_format_flag(flags, options.format);
  flags.command_line_only();
  flags.option("--runs", "DIR", options.request.runs,
               fmt::format("Where the run directories are (default: {})", archive::kDefaultRuns));
  flags.action([&] { return collect(flags, options); });
}

}  // namespace cli
