#include "archive/remote.h"
#include "cli/commands.h"
#include "flags/common_flags.h"
#include "report/output.h"
#include "report/style.h"
#include "server/server.h"

namespace cli {
namespace {

struct Options {
  server::Options server;
  fs::path token_file;
  fs::path read_token_file;
};

int serve(Options& options) {
  server::Options& server = options.server;
  if (server.port > UINT16_MAX) sys::fail<sys::UsageError>("--port must be {} or less", UINT16_MAX);
  server.access.upload_token = archive::find_token(options.token_file);
  if (!options.read_token_file.empty()) {
    server.access.read_token = archive::find_token(options.read_token_file);
    server.access.is_private = true;
  } else if (server.access.is_private && server.access.upload_token.empty()) {
    sys::fail<sys::UsageError>(
        "--private needs a token; set DEJAROC_TOKEN, or give --token-file or --read-token-file");
  }
  server::serve(server, [&](const std::string& url) {
    report::print(stdout,
                  fmt::format("Serving {} at {}\n{} {}\n", sys::printable(server.database.native()), url,
                              server.access.is_private ? "Reading needs a token." : "Reading needs no token.",
                              server.access.upload_token.empty()
                                  ? "Uploads are off; DEJAROC_TOKEN or --token-file turns them on."
                                  : "Uploads need the token."));
  });
  return flags::kPass;
}

}  // namespace

void add_serve(flags::Flags& program) {
  flags::Flags& flags =
      program.subcommand("serve", "Serve the database as pages and a JSON API, and take uploads");
  auto& options = flags.keep<Options>();
  flags::add_database_flag(flags, options.server.database);
  flags.option("--port", "N", options.server.port, 0, "The port; 0 takes any free one (default: 8080)");
  flags.option("--listen", "ADDRESS", options.server.address,
               "Where to listen (default: 127.0.0.1, this machine only)");
  flags.option("--public-url", "URL", options.server.public_url,
               "Where users reach it, if behind a reverse proxy");
  flags.option("--token-file", "FILE", options.token_file,
               "Holds the token that uploads need (default: the variable DEJAROC_TOKEN)");
  flags.flag("--private", options.server.access.is_private, "Reading needs a token too");
  flags.option("--read-token-file", "FILE", options.read_token_file,
               "Holds a second token, which can only read; implies --private");
  flags.action([&] { return serve(options); });
}

}  // namespace cli
