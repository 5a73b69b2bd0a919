#include "runner/attempt_files.h"

#include "dejagnu/reading.h"
#include "dejagnu/record.h"
#include "runner/evidence.h"
#include "sys/files.h"

namespace runner {

void note_unexpected_cores(const fs::path& scratch, model::Attempt& attempt) {
  sys::Strings cores;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(scratch, gone)) {
    if (is_core_file(entry)) cores.push_back(entry.path().filename());
  }
  if (cores.empty() || std::ranges::count(attempt.failures, model::Kind::crash, &model::Failure::kind) > 0)
    return;
  attempt.failures.push_back({.kind = model::Kind::crash,
                              .position = static_cast<int>(attempt.checks.size()),
                              .cause = dejagnu::kUnexpectedCore,
                              .detail = sys::join(cores, "\n")});
}

void keep_attempt_files(const fs::path& scratch, const fs::path& run_directory,
                        const model::Settings& settings, model::Attempt& attempt) {
  const fs::path kept = run_directory / directory_of(attempt);
  // A killed run may have moved files here without recording their attempt.
  sys::remove_tree(kept);
  sys::make_directories(kept);
  const auto keep = [&](const fs::path& from, const fs::path& to) {
    if (std::error_code error; fs::exists(scratch / from, error)) sys::move_path(scratch / from, kept / to);
  };
  keep("gdb.sum", "gdb.sum");
  keep("gdb.log", "gdb.log");
  if (attempt.failures.empty() && !settings.keep_build_products) return;

  keep(dejagnu::kRecordsFile, dejagnu::kRecordsFile);
  keep("output.txt", "output.txt");
  for (const auto& name : attempt.evidence) keep(name, name);
  keep(fs::path("outputs") / fs::path(attempt.job.file).replace_extension(), "outputs");
  for (const auto& core : core_files(scratch)) keep(core, fs::path(core).filename());
  for (auto& core : core_files(kept)) attempt.evidence.push_back(std::move(core));
}

}  // namespace runner
