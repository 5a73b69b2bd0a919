#include "dejagnu/merged_files.h"

#include <algorithm>

#include "dejagnu/long_logs.h"
#include "dejagnu/own_sum.h"
#include "model/name_faults.h"
#include "sys/clock.h"
#include "sys/files.h"

namespace dejagnu {
namespace {

using model::JobResult;
using Boards = std::map<std::string, std::vector<const JobResult*>>;

struct Counts {
  model::Tally<model::Outcome> outcomes;
  size_t paths = 0;
  size_t duplicates = 0;

  Counts& operator+=(const Counts& other) {
    outcomes += other.outcomes;
    paths += other.paths;
    duplicates += other.duplicates;
    return *this;
  }
};

Counts counts_of(const model::Attempt& attempt) {
  const model::NameFaults faults = name_faults(attempt);
  return {tally(attempt.checks), faults.paths.size(), faults.duplicates.size()};
}

std::string heading(const model::Run& run, const Boards& boards) {
  const std::string machine = run.environment.system.substr(run.environment.system.rfind(' ') + 1);
  std::string text = fmt::format(
      "Test run by dejaroc on {}\nNative configuration is {}-pc-linux-gnu\n\n\t\t=== gdb tests ===\n\n"
      "Schedule of variations:\n",
      sys::utc_text(run.started, "%a %b %e %H:%M:%S %Y"), machine.empty() ? "unknown" : machine);
  for (const auto& [board, jobs] : boards) text += fmt::format("    {}\n", board);
  return text + "\n";
}

std::string summary(const Counts& counts, std::string_view scope) {
  std::string text = fmt::format("\n\t\t=== gdb Summary{} ===\n\n", scope);
  const auto add = [&](std::string_view what, size_t count) {
    const std::string words = fmt::format("# of {}", what);
    if (count > 0) text += fmt::format("{}{}\t{}\n", words, words.size() < 24 ? "\t" : "", count);
  };
  for (const auto outcome : model::all_of<model::Outcome>())
    add(summary_words(outcome), counts.outcomes[outcome]);
  add("paths in test names", counts.paths);
  add("duplicate test names", counts.duplicates);
  return text;
}

// An attempt's log without its own heading and Summary.
std::string log_body(const fs::path& path) {
  constexpr std::string_view kRunningEnd = ".exp ...\n";
  std::string log = read_log(path);
  if (const size_t running = log.find(kRunningEnd); running != std::string::npos)
    log.erase(0, running + kRunningEnd.size());
  log.resize(std::min(log.size(), log.rfind("\n\t\t=== gdb Summary ===")));
  if (!log.empty() && !log.ends_with('\n')) log += '\n';
  return log;
}

void write_toolchain(const model::Run& run, const Boards& boards, const fs::path& run_directory,
                     const fs::path& into) {
  sys::make_directories(into);
  sys::AtomicFile sum(into / "gdb.sum");
  sys::AtomicFile log(into / "gdb.log");
  const auto write_both = [&](const std::string& text) {
    sum.write(text);
    log.write(text);
  };
  write_both(heading(run, boards));
  sum.write(fmt::format("{}\n", kOwnSumMark));
  Counts total;
  for (const auto& [board, jobs] : boards) {
    write_both(fmt::format("Running target {}\n", board));
    Counts counts;
    for (const JobResult* job : jobs) {
      write_both(fmt::format("Running {} ...\n", on_one_line(run.settings.suite / job->key().file)));
      sum.write(own_sum_lines(*job));
      if (job->deciding == nullptr) continue;
      log.write(log_body(run_directory / log_of(*job->deciding)));
      counts += counts_of(*job->deciding);
    }
    if (boards.size() > 1) write_both(summary(counts, " for " + board));
    total += counts;
  }
  write_both(summary(total, ""));
  sum.commit();
  log.commit();
}

}  // namespace

void write_merged_files(const model::Run& run, const model::Judgement& judgement, const fs::path& directory) {
  std::map<std::string, Boards> toolchains;
  for (const auto& job : judgement.jobs) toolchains[job.key().toolchain][job.key().board].push_back(&job);
  for (const auto& [name, boards] : toolchains) {
    write_toolchain(run, boards, directory, directory / model::path_component(name));
  }
}

std::string_view summary_words(model::Outcome outcome) {
  constexpr std::array<std::string_view, model::kCountOf<model::Outcome>> kWords = {
      "expected passes",      "unexpected failures", "unexpected successes",
      "expected failures",    "unknown successes",   "known failures",
      "unresolved testcases", "untested testcases",  "unsupported tests"};
  return kWords[static_cast<size_t>(outcome)];
}

}  // namespace dejagnu
