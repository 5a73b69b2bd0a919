#include "archive/import_results.h"

#include <new>
#include "archive/upkeep_report.h"
#include "cli/commands.h"
#include "flags/common_flags.h"
#include "report/output.h"

namespace cli {
namespace {

struct Options {
  sys::Strings paths;
  fs::path database;
  archive::ImportRequest request;
  sys::Strings labels;
  sys::Strings xfail_files;
  flags::Format format = flags::Format::text;
};

int import_all(Options& options) {
  archive::ImportRequest& request = options.request;
  request.labels = flags::parse_labels(options.labels);
  request.xfail_files.assign(options.xfail_files.begin(), options.xfail_files.end());
  const auto paths = archive::importable_paths(options.paths);
  if (!request.log.empty() && paths.size() != 1) sys::fail<sys::UsageError>("--log goes with one .sum");
  if (sys::contains(request.toolchain, ",")) sys::fail<sys::UsageError>("--toolchain takes one name here");
  const store::Database database(options.database);

  // One bad file among years of results must not keep out the rest.
  std::vector<archive::ImportLine> lines;
  for (const auto& path : paths) {
    const auto refuse = [&](const std::string& why) {
      lines.push_back({.path = path, .error = why});
      report::print(stderr, fmt::format("dejaroc: error: {}\n", sys::printable(why)));
    };
    try {
      const archive::Imported imported = archive::import_results(database, path, request);
      lines.push_back(archive::import_line(path, imported.judged));
      lines.back().stored = imported.stored;
      if (options.format == flags::Format::text) report::print(stdout, archive::import_text(lines.back()));
    } catch (const sys::Error& error) {
      refuse(error.what());
    } catch (const std::bad_alloc&) {
      refuse(fmt::format("{} is too large for the memory here", path));
    } catch (const fs::filesystem_error& error) {
      refuse(fmt::format("cannot read {}: {}", path, error.code().message()));
    }
  }
  if (options.format == flags::Format::json) report::print(stdout, archive::import_json(lines));
  const bool all_read = std::ranges::all_of(lines, [](auto& line) { return line.error.empty(); });
  return all_read ? flags::kPass : flags::kSetUpError;
}

}  // namespace

void add_import(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("import", "Judge and store .sum files and run directories");
  auto& options = flags.keep<Options>();
  flags.options("PATHS", "PATHS", options.paths, flags::Flags::Many::following,
                ".sum files (plain, gzip, xz or zstd), run directories, or directories that hold either");
  flags.require("PATHS");
  flags::add_database_flag(flags, options.database);
  flags::add_xfail_flag(flags, options.xfail_files,
                        "Expectations for a .sum (default: the database's list \"default\")");
  flags.options("--label", "KEY=VALUE", options.labels, flags::Flags::Many::repeated,
                "Recorded with each run, such as branch=main; may be repeated");
  flags::add_format_flag(flags, options.format);
  flags.command_line_only();
  flags.option("--toolchain", "NAME", options.request.toolchain,
               "The toolchain of a .sum (default: what its log shows, else unknown)");
  flags.option("--log", "FILE", options.request.log, "The log of the one .sum (default: the .log beside it)");
  flags.flag("--replace", options.request.replace,
             "Store again what is stored already, as with other labels");
  flags.action([&] { return import_all(options); });
}

}  // namespace cli
