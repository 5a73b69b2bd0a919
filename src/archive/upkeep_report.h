#pragma once

#include "report/style.h"

// What `import` and `gc` say that they did.
namespace archive {

struct ImportLine {
  fs::path path;
  // If it is set, nothing below is.
  std::string error;
  std::string run;
  bool stored = false;
  model::Verdict verdict = model::Verdict::pass;
  std::string verdict_line;
  sys::Strings toolchains;
  size_t jobs = 0;
  model::Tally<model::Outcome> checks;
  sys::Strings notes;
};

ImportLine import_line(const fs::path& path, const model::JudgedRun& judged);
std::string import_text(const ImportLine& line);
std::string import_json(const std::vector<ImportLine>& lines);

struct GcResult {
  struct Directory {
    fs::path path;
    uint64_t bytes = 0;
    // Why it stays although it is due; empty if it goes.
    std::string kept_because;
  };

  bool dry_run = false;
  std::vector<Directory> directories;
  // Stored runs whose logs go, and the size of those.
  int runs_with_logs = 0;
  uint64_t log_bytes = 0;
  // Uploaded runs that go whole.
  size_t uploads = 0;
  // Why the logs could not be dropped; empty if they were.
  std::string error;
};

std::string gc_text(const GcResult& result);
std::string gc_json(const GcResult& result);

}  // namespace archive
