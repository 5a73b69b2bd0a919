#include "cli/history_window.h"

namespace cli {

void add_window_flags(flags::Flags& flags, WindowOptions& options, std::string_view rows) {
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

store::Database open_existing(const fs::path& path) {
  if (!fs::exists(path)) sys::fail("there is no database {}; run or import something, or give --db", path);
  return store::Database::for_reading(path);
}

}  // namespace cli
