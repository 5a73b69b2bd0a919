#pragma once

#include "archive/find_run.h"
#include "dejagnu/sum_run.h"

namespace archive {

// Reads a .sum, plain or compressed, with `log` or else the .log that lies beside it.
dejagnu::SumRun read_sum_file(const fs::path& sum, const fs::path& log = {},
                              const std::string& toolchain = {});

// find_run has just read it from a .sum, so no list has judged it before.
inline bool is_plain_sum(const model::Run& run) {
  return run.origin == model::Origin::import && !label_of(run, "sum").empty();
}

// The .sum files and run directories that the paths stand for. Another directory stands for those in it, and
// a .log is left out if its .sum is there too.
std::vector<fs::path> importable_paths(const sys::Strings& paths);

struct ImportRequest {
  // These three are for .sum files only: a run directory has its own.
  fs::path log;
  std::string toolchain;
  std::vector<fs::path> xfail_files;
  model::Labels labels;
  // Store it even if it is stored already, in place of that copy.
  bool replace = false;
};

struct Imported {
  model::JudgedRun judged;
  // False if the database had it already.
  bool stored = false;
};

// Judges a .sum or a run directory, and stores it in one transaction.
Imported import_results(const store::Database& database, const fs::path& path, const ImportRequest& request);

}  // namespace archive
