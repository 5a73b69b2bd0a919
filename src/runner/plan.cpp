#include "runner/plan.h"

#include "dejagnu/gpu_use.h"
#include "sys/files.h"

namespace runner {
namespace {

size_t occurrences(std::string_view text, std::string_view word) {
  size_t count = 0;
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

// Time goes into compiling and starting the debugger, and each loop over variants repeats both.
double guess_seconds(const fs::path& file) {
  const std::string text = sys::read_if_there(file);
  const size_t loops = std::min<size_t>(occurrences(text, "foreach_with_prefix"), 6);
  const size_t starts = occurrences(text, "prepare_for_testing") + occurrences(text, "clean_restart") +
                        occurrences(text, "build_executable");
  const double once =
      0.3 * static_cast<double>(std::max<size_t>(starts, 1)) + static_cast<double>(text.size()) / 20000;
  return 0.3 + once * static_cast<double>(1U << loops);
}

}  // namespace

std::vector<model::Job> make_plan(const model::Settings& settings, const sys::Strings& files,
                                  const sys::Strings& boards) {
  std::vector<model::Job> plan;
  dejagnu::GpuUseReader reader(settings.suite);
  for (const auto& file : files) {
    for (const auto& board : boards) {
      const dejagnu::GpuUse use = reader.use_of(file, board);
      for (const auto& toolchain : settings.toolchains)
        plan.push_back({.key = {file, toolchain.name, board}, .gpu = use.need, .locking = use.locking});
    }
  }
  return plan;
}

Estimates estimate(const std::vector<model::Job>& plan, const fs::path& suite,
                   const model::History& history) {
  std::map<std::string, double> by_file;
  for (const auto& [key, past] : history) {
    if (past.seconds > 0) by_file[key.file] = std::max(by_file[key.file], past.seconds);
  }
  Estimates estimates;
  for (const auto& job : plan) {
    const auto past = history.find(job.key);
    if (past != history.end() && past->second.seconds > 0) {
      estimates[job.key] = past->second.seconds;
      continue;
    }
    if (!by_file.contains(job.key.file)) by_file[job.key.file] = guess_seconds(suite / job.key.file);
    estimates[job.key] = by_file[job.key.file];
  }
  return estimates;
}

void order_plan(std::vector<model::Job>& plan, const Estimates& estimates, const model::History& history) {
  for (auto& job : plan) {
    const auto past = history.find(job.key);
    job.has_flaked = past != history.end() && past->second.has_flaked;
    job.known_skips = past != history.end() ? past->second.skips : "";
  }
  const auto rank = [&](const model::Job& job) {
    const auto past = history.find(job.key);
    const bool failed = past != history.end() && past->second.failed;
    // Among the failures the quickest goes first, so that the first news comes soon.
    const double seconds = estimates.at(job.key);
    return std::tuple(!failed, !failed && job.gpu == model::GpuNeed::none, failed ? seconds : -seconds);
  };
  std::ranges::stable_sort(plan, [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

}  // namespace runner
