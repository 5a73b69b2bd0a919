#include "archive/remote.h"
#include "cli/commands.h"
#include "codec/json.h"
#include "flags/common_flags.h"
#include "report/output.h"
#include "report/style.h"

namespace cli {
namespace {

struct Options {
  std::string run;
  fs::path database;
  archive::Destination destination;
  flags::Format format = flags::Format::text;
};

int upload(const Options& options) {
  const archive::FoundRun found = archive::find_run(options.run, options.database);
  std::optional<store::Database> database;
  if (found.directory.empty() && fs::exists(options.database))
    database.emplace(store::Database::for_reading(options.database));
  const archive::Receipt receipt = archive::upload_run(
      found.run, database ? store::stored_logs(*database, found.run.id) : store::logs_in(found.directory),
      options.destination);
  const codec::Json json = {{"format", 1},
                            {"run", found.run.id},
                            {"url", receipt.url},
                            {"outcome", receipt.outcome},
                            {"verdict", receipt.verdict},
                            {"logs_left_out", receipt.logs_left_out}};
  report::print(stdout, options.format == flags::Format::json ? codec::dump(json, codec::Layout::indented)
                                                              : archive::receipt_text(receipt));
  return flags::kPass;
}

}  // namespace

void add_upload(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("upload", "Send a run to a dejaroc server; safe to repeat");
  auto& options = flags.keep<Options>();
  flags.option("RUN", "RUN", options.run,
               "An id, latest, previous, last-green, branch=NAME or a run directory");
  flags.option("URL", "URL", options.destination.url, "The server, such as https://dejaroc.example.com");
  flags.require("RUN");
  flags.require("URL");
  flags::add_database_flag(flags, options.database);
  flags::add_delivery_flags(flags, options.destination);
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return upload(options); });
}

}  // namespace cli
