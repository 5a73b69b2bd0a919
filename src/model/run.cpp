#include "model/run.h"

#include <set>

#include "sys/clock.h"
#include "sys/hash.h"

namespace model {

Configuration configuration_of(const Run& run, const JobKey& job) {
  const Settings& settings = run.settings;
  const std::string flags = fmt::format("{} {}", settings.cflags, sys::shell_line(settings.runtest_args));
  return {.toolchain = job.toolchain,
          .board = job.board,
          .flags = std::string(sys::trim(flags)),
          .check_type = std::string(name_of(settings.check_type)),
          .gpu = settings.gpu.emulated.empty() ? gpu_kind(run.environment.gpus) : settings.gpu.emulated,
          .branch = label_of(run, "branch")};
}

std::string gpu_kind(const std::vector<Gpu>& gpus) {
  std::set<std::string> targets;
  for (const auto& gpu : gpus) targets.insert(gpu.target.empty() ? "unknown" : gpu.target);
  return sys::join({targets.begin(), targets.end()}, "+");
}

std::vector<Gpu> gpus_of(const Run& run, const Attempt& attempt) {
  std::vector<Gpu> gpus = run.environment.gpus;
  std::erase_if(gpus, [&](const Gpu& gpu) { return !sys::has(attempt.gpus, gpu.id); });
  return gpus;
}

std::string label_of(const Run& run, const std::string& key) {
  const auto label = run.labels.find(key);
  return label == run.labels.end() ? "" : label->second;
}

std::string label_of(const Shard& shard) {
  return fmt::format("shard {}/{}", shard.index, shard.split.size());
}

const Toolchain* find_toolchain(const Settings& settings, std::string_view name) {
  for (const auto& toolchain : settings.toolchains) {
    if (toolchain.name == name) return &toolchain;
  }
  return nullptr;
}

sys::Strings blame_for(const Run& run, const std::string& signature) {
  const bool is_split = std::ranges::count(run.blame, signature, &Blame::signature) > 1;
  sys::Strings findings;
  for (const Blame& blame : run.blame) {
    if (blame.signature != signature) continue;
    findings.push_back(is_split
                           ? fmt::format("for {}, {}", sys::count_of(blame.jobs.size(), "job"), blame.finding)
                           : blame.finding);
  }
  return findings;
}

void add_broken_tools(Run& run, BrokenTools broken) {
  const std::set spoiled(broken.spoiled.begin(), broken.spoiled.end());
  for (auto& attempt : run.attempts) {
    if (spoiled.contains({attempt.job, attempt.number})) attempt.standing = Standing::spoiled;
  }
  run.broken_tools.push_back(std::move(broken));
}

double seconds_of(const Run& run) {
  double end = run.started;
  for (const auto& attempt : run.attempts) {
    end =
        std::max(end, attempt.started + (attempt.reused_from.empty() ? attempt.seconds + attempt.waited : 0));
  }
  return end - run.started;
}

std::string new_run_id(double time) {
  return fmt::format("{}-{}", sys::utc_text(time, "%Y%m%d-%H%M%S"), sys::random_hex(8));
}

}  // namespace model
