#pragma once

#include <cstdint>
#include <string_view>

#include "flags/common_flags.h"
#include "store/history.h"

// What `history`, `flaky` and `triage` share: they look through one window at the stored runs.
namespace cli {

struct WindowOptions {
  fs::path database;
  store::Window window;
  int rows = 0;
  bool all = false;
  flags::Format format = flags::Format::text;

  size_t most_rows() const { return all ? SIZE_MAX : rows; }
};

// `rows` says what --limit counts. Flags that are added after these are for the command line only.
void add_window_flags(flags::Flags& flags, WindowOptions& options, std::string_view rows);

store::Database open_existing(const fs::path& path);

}  // namespace cli
