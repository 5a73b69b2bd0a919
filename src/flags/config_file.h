#pragma once

#include <optional>

#include "sys/error.h"
#include "sys/text.h"

namespace flags {

// One key of the config file.
struct ConfigEntry {
  // The command that it stands under, such as {"xfail", "add"}, in lower case; empty at the top.
  sys::Strings section;
  // The flag that it names, such as "fail-fast" for Fail_Fast.
  std::string flag;
  // As the command line would have them. A number or a date keeps its spelling, so 1.10 is not 1.1.
  sys::Strings values;
  // The value in decimal, if it is one number.
  std::optional<std::string> number;
  // For messages: "run.Fail_Fast", and "dejaroc.toml:3".
  std::string key;
  std::string place;
};

// Throws sys::UsageError, with the file, the line and the cause, unless it is TOML whose values fit a flag.
std::vector<ConfigEntry> read_config_file(const fs::path& path);

}  // namespace flags
