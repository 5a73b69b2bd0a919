#pragma once

#include <string>

#include "archive/find_run.h"
#include "flags/flags.h"

// What the commands that read earlier runs share.
namespace cli {

// Where they look for a RUN, and the lists for one that has none of its own.
struct RunSource {
  fs::path database;
  sys::Strings xfail_files;

  // --db and --xfail.
  void declare(flags::Flags& flags);
  // A plain .sum is judged by those lists. Any other run keeps its own.
  model::JudgedRun load(const std::string& name, const store::ComparedRun& compared = {}) const;
};

}  // namespace cli
