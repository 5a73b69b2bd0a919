#include "archive/upkeep_report.h"

#include "codec/model_json.h"
#include "report/wording.h"

namespace archive {
namespace {

using codec::Json;
using sys::printable;

std::string size_text(uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 1e6) return fmt::format("{:.0f} kB", size / 1e3);
  return size < 1e9 ? fmt::format("{:.1f} MB", size / 1e6) : fmt::format("{:.1f} GB", size / 1e9);
}

}  // namespace

ImportLine import_line(const fs::path& path, const model::JudgedRun& judged) {
  ImportLine line{.path = path,
                  .run = judged.run.id,
                  .verdict = judged.judgement.verdict,
                  .verdict_line = report::verdict_line(judged.judgement),
                  .jobs = judged.judgement.jobs.size(),
                  .notes = judged.run.remarks};
  for (const auto& toolchain : judged.judgement.toolchains) {
    line.toolchains.push_back(toolchain.name);
    line.checks += toolchain.checks;
  }
  return line;
}

std::string import_text(const ImportLine& line) {
  sys::Strings counts;
  for (const auto outcome : model::all_of<model::Outcome>()) {
    if (line.checks[outcome] > 0)
      counts.push_back(fmt::format("{} {}", name_of(outcome), line.checks[outcome]));
  }
  std::string text = fmt::format("{}: {} as run {}\n  {} [{}]: {}\n", printable(line.path.native()),
                                 line.stored ? "stored" : "already stored", line.run,
                                 sys::count_of(line.jobs, "job"), printable(sys::join(line.toolchains, ", ")),
                                 counts.empty() ? "no checks" : sys::join(counts, ", "));
  for (const auto& note : line.notes) text += fmt::format("  {}\n", printable(note));
  return text + fmt::format("  {}\n", printable(line.verdict_line));
}

std::string import_json(const std::vector<ImportLine>& lines) {
  Json list = Json::array();
  for (const auto& line : lines) {
    if (!line.error.empty()) {
      list.push_back({{"path", line.path}, {"error", line.error}});
      continue;
    }
    list.push_back({{"path", line.path},
                    {"run", line.run},
                    {"stored", line.stored},
                    {"verdict", line.verdict},
                    {"toolchains", line.toolchains},
                    {"jobs", line.jobs},
                    {"checks", line.checks},
                    {"notes", line.notes}});
  }
  return codec::dump({{"format", 1}, {"imports", std::move(list)}}, codec::Layout::indented);
}

std::string gc_text(const GcResult& result) {
  const char* verb = result.dry_run ? "Would remove" : "Removed";
  std::string text;
  size_t removed = 0;
  uint64_t bytes = 0;
  for (const auto& [path, size, kept_because] : result.directories) {
    if (!kept_because.empty()) {
      text += printable(fmt::format("Kept {}: {}", path, kept_because)) + "\n";
      continue;
    }
    text += fmt::format("{} {} ({})\n", verb, printable(path.native()), size_text(size));
    ++removed;
    bytes += size;
  }
  return text + fmt::format("{} {} run director{} ({}) and the stored logs of {} ({}); {}.\n", verb, removed,
                            removed == 1 ? "y" : "ies", size_text(bytes),
                            sys::count_of(result.runs_with_logs, "run"), size_text(result.log_bytes),
                            result.uploads == 0 ? "all results stay"
                                                : fmt::format("also {}, with the results",
                                                              sys::count_of(result.uploads, "uploaded run")));
}

std::string gc_json(const GcResult& result) {
  Json removed = Json::array();
  Json kept = Json::array();
  for (const auto& [path, size, kept_because] : result.directories) {
    if (kept_because.empty()) {
      removed.push_back({{"path", path}, {"bytes", size}});
    } else {
      kept.push_back({{"path", path}, {"reason", kept_because}});
    }
  }
  return codec::dump({{"format", 1},
                      {"dry_run", result.dry_run},
                      {"removed", std::move(removed)},
                      {"kept", std::move(kept)},
                      {"uploads", result.uploads},
                      {"logs", {{"runs", result.runs_with_logs}, {"bytes", result.log_bytes}}}},
                     codec::Layout::indented);
}

}  // namespace archive
