#include "archive/import_results.h"

#include <sys/stat.h>

#include <algorithm>
#include <new>
#include <set>

#include "judge/verdict.h"
#include "pages/run_summary.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "sys/machine.h"
#include "sys/unpack.h"
#include "xfail/expectations.h"

namespace archive {
namespace {

constexpr size_t kLargestSum = 1024 * sys::kMegabyte;
constexpr size_t kMostSumLines = 20'000'000;
// What a line takes as a view, a message and a check, beside its text.
constexpr size_t kBytesForEachLine = 200;
constexpr size_t kLargestLog = 4096 * sys::kMegabyte;
constexpr std::array<std::string_view, 4> kPackings = {"", ".gz", ".xz", ".zst"};

// "a/gdb" for "a/gdb.sum.xz" and the ending ".sum"; nothing if the path has another.
std::optional<std::string> stem_of(const fs::path& path, std::string_view ending) {
  const std::string name = sys::lower(path.native());
  for (const auto packing : kPackings) {
    const std::string tail = fmt::format("{}{}", ending, packing);
    if (name.ends_with(tail)) return path.native().substr(0, name.size() - tail.size());
  }
  return std::nullopt;
}

fs::path log_beside(const fs::path& sum) {
  const auto stem = stem_of(sum, ".sum");
  for (const auto packing : kPackings) {
    std::error_code error;
    fs::path log = fmt::format("{}.log{}", stem.value_or(""), packing);
    if (stem && fs::is_regular_file(log, error)) return log;
  }
  return {};
}

std::vector<fs::path> importable_in(const fs::path& directory) {
  std::vector<fs::path> found;
  for (const auto& entry : fs::directory_iterator(directory)) {
    // The link `latest` would name a run twice.
    const bool is_run = !entry.is_symlink() && store::is_run_directory(entry);
    if (is_run || (entry.is_regular_file() && stem_of(entry, ".sum"))) found.push_back(entry);
  }
  if (found.empty()) sys::fail("{} has no run.json, and holds no .sum file or run directory", directory);
  std::sort(found.begin(), found.end());
  return found;
}

// The stored copy may be that of a run that has since been resumed.
bool is_stored(const store::Database& database, const model::Run& run) {
  const auto stored = store::load_run(database, run.id);
  return stored && stored->attempts.size() >= run.attempts.size();
}

std::optional<dejagnu::SumRun> read_within_memory(const fs::path& sum, const fs::path& log,
                                                  const std::string& toolchain) {
  const size_t usable = sys::usable_memory();
  try {
    std::string text = sys::read_unpacked(sum, kLargestSum);
    const auto lines = static_cast<size_t>(std::ranges::count(text, '\n'));
    if (lines > kMostSumLines) sys::fail("{} has more than the limit of {} lines", sum, kMostSumLines);
    sys::require_memory(2 * text.size() + lines * kBytesForEachLine, sum, usable);
    return dejagnu::read_sum(std::move(text), log.empty() ? "" : sys::read_unpacked(log, kLargestLog),
                             toolchain);
  } catch (const std::bad_alloc&) {
    sys::fail("{}{} is too large for the memory here", sum, log.empty() ? "" : " with its log");
  }
}

}  // namespace

dejagnu::SumRun read_sum_file(const fs::path& sum, const fs::path& log, const std::string& toolchain) {
  if (stem_of(sum, ".log")) sys::fail("{} is a log; give its .sum, and the log is read with it", sum);
  auto read = read_within_memory(sum, log.empty() ? log_beside(sum) : log, toolchain);
  if (!read) sys::fail("{} is not a DejaGnu .sum: it has no heading, result or Summary", sum);
  if (struct stat info{}; read->run.started == 0 && stat(sum.c_str(), &info) == 0) {
    read->run.started = static_cast<double>(info.st_mtime);
    for (auto& attempt : read->run.attempts) attempt.started += read->run.started;
  }
  return std::move(*read);
}

std::vector<fs::path> importable_paths(const sys::Strings& paths) {
  std::set<std::string> sums;
  for (const auto& path : paths) {
    if (const auto stem = stem_of(path, ".sum")) sums.insert(*stem);
  }
  std::vector<fs::path> found;
  for (const auto& path : paths) {
    if (std::error_code error; fs::is_directory(path, error) && !store::is_run_directory(path)) {
      const auto inside = importable_in(path);
      found.insert(found.end(), inside.begin(), inside.end());
    } else if (const auto stem = stem_of(path, ".log"); !stem || !sums.contains(*stem)) {
      found.emplace_back(path);
    }
  }
  return found;
}

Imported import_results(const store::Database& database, const fs::path& path, const ImportRequest& request) {
  const bool is_directory = store::is_run_directory(path);
  dejagnu::SumRun read = is_directory ? dejagnu::SumRun{store::read_run_directory(path)}
                                      : read_sum_file(path, request.log, request.toolchain);
  model::Run& run = read.run;
  // Beside its merged run, it would count twice in history.
  if (run.shard)
    sys::fail("{} is only {} of a run; `dejaroc merge` stores the whole", path, label_of(*run.shard));
  const bool known = is_directory ? is_stored(database, run) : store::has_run(database, run.id);
  if (known && !request.replace) return {judge::judged(store::load_run(database, run.id).value())};

  if (!is_directory) {
    run.labels["source"] = fs::absolute(path).lexically_normal();
    run.policy.declared_skips_pass = true;
    xfail::ChosenLists chosen = xfail::choose_lists(request.xfail_files, run.settings.suite, database.path());
    xfail::log_files(database, chosen);
    run.expectations = std::move(chosen.lists);
  }
  for (const auto& [key, value] : request.labels) run.labels[key] = value;
  Imported imported{judge::judged(std::move(run), is_directory ? as_typed(path) : fs::path()), true};
  const store::LogSource sum_logs = [&](const std::string& name) { return read.logs[name]; };
  store::save_run(database, imported.judged, is_directory ? store::logs_in(path) : sum_logs,
                  pages::summary_to_keep(imported.judged));
  return imported;
}

}  // namespace archive
