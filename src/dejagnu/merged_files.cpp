#include "dejagnu/merged_files.h"

#include <fcntl.h>

#include <utility>

#include "sys/clock.h"
#include "sys/files.h"

namespace dejagnu {
namespace {

using model::JobResult;
using Boards = std::map<std::string, std::vector<const JobResult*>>;
using Counts = model::Tally<model::Outcome>;

std::string on_one_line(const std::string& text) {
  return sys::replace_all(sys::replace_all(text, "\n", "\\n"), "\r", "\\r");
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
  for (const auto outcome : model::all_of<model::Outcome>()) {
    const std::string words = fmt::format("# of {}", summary_words(outcome));
    if (counts[outcome] > 0)
      text += fmt::format("{}{}\t{}\n", words, words.size() < 24 ? "\t" : "", counts[outcome]);
  }
  return text;
}

std::string sum_lines(const JobResult& job) {
  if (job.deciding == nullptr) {
    return fmt::format("{}: {}\n", job.status == model::Status::not_run ? "ERROR: not run" : "NOTE: skipped",
                       on_one_line(job.reason));
  }
  const model::Attempt& attempt = *job.deciding;
  std::string text;
  auto failure = attempt.failures.begin();
  for (size_t i = 0; i <= attempt.checks.size(); ++i) {
    for (; failure != attempt.failures.end() && failure->position <= static_cast<int>(i); ++failure) {
      if (failure->check) continue;
      text += fmt::format("{}{}\n", failure->kind == model::Kind::build ? "gdb compile failed, " : "ERROR: ",
                          on_one_line(failure->cause));
    }
    if (i == attempt.checks.size()) break;
    const model::Check& check = attempt.checks[i];
    text += fmt::format("{}: {}:{}{}\n", name_of(check.outcome), attempt.job.file,
                        check.name.empty() ? "" : " ", on_one_line(check.name));
  }
  for (const auto& note : attempt.notes) text += on_one_line(note) + "\n";
  return text;
}

// Copies an attempt's log without its own heading and Summary, a piece at a time: a log may be huge.
void copy_log_body(const fs::path& path, sys::AtomicFile& merged) {
  if (!fs::exists(path)) return;
  const sys::Fd log = sys::open_file(path, O_RDONLY);
  std::string piece = sys::read_some(log, sys::kMegabyte);
  if (const size_t running = piece.find(".exp ...\n"); running != std::string::npos)
    piece.erase(0, running + 9);
  for (std::string next; !(next = sys::read_some(log, sys::kMegabyte)).empty();) {
    merged.write(std::exchange(piece, next));
  }
  piece = piece.substr(0, piece.rfind("\n\t\t=== gdb Summary ==="));
  merged.write(piece.ends_with('\n') ? piece : piece + "\n");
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
  Counts total;
  for (const auto& [board, jobs] : boards) {
    write_both(fmt::format("Running target {}\n", board));
    Counts counts;
    for (const JobResult* job : jobs) {
      write_both(fmt::format("Running {} ...\n", on_one_line(run.settings.suite / job->key().file)));
      sum.write(sum_lines(*job));
      if (job->deciding == nullptr) continue;
      copy_log_body(run_directory / log_of(*job->deciding), log);
      counts += tally(job->deciding->checks);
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
