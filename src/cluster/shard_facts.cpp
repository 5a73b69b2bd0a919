#include "cluster/shard_facts.h"

#include "codec/model_json.h"
#include "sys/hash.h"

namespace cluster {
namespace {

ShardFact hashed(const std::string& name, codec::Json value) {
  return {name, sys::hash(codec::dump(std::move(value))), true};
}

model::Settings without_local_parts(model::Settings settings) {
  settings.suite = settings.debugger = settings.rocm = settings.suppressions = fs::path();
  settings.toolchains.clear();
  settings.launcher.clear();
  settings.keep_build_products = false;
  settings.gpu = {.emulated = settings.gpu.emulated};
  return settings;
}

// Sorted, since the order of flags means nothing.
template <typename Range, typename Describe>
std::string listed(const Range& range, Describe describe) {
  sys::Strings texts;
  for (const auto& one : range) texts.push_back(describe(one));
  std::sort(texts.begin(), texts.end());
  return sys::join(texts, "; ");
}

std::string compilers_of(const model::Toolchain& toolchain) {
  const std::string lacking =
      toolchain.missing.empty() ? "" : " without " + sys::join(toolchain.missing, " and ");
  return fmt::format("{}: {}{}", toolchain.name, toolchain.version, lacking);
}

}  // namespace

ShardFacts facts_of(const model::Run& shard) {
  const model::Settings& settings = shard.settings;
  std::map<model::JobKey, model::Job> jobs;
  for (const auto& part : shard.shard->split) {
    for (const auto& job : part) jobs[job.key] = job;
  }
  model::Policy policy = shard.policy;
  policy.gpu_required = false;
  return {
      {"the number of shards", std::to_string(shard.shard->split.size())},
      {"the label commit", label_of(shard, "commit")},
      {"the label branch", label_of(shard, "branch")},
      {"the version of dejaroc", shard.environment.dejaroc_version},
      {"the debugger", shard.environment.debugger_version},
      {"the debugger's binary", shard.environment.debugger_hash, true},
      {"the compilers", listed(settings.toolchains, compilers_of)},
      hashed("the jobs of the whole run", jobs),
      {"the suite's files", shard.shard->suite_hash, true},
      {"--cflags", settings.cflags},
      {"the arguments for runtest", sys::shell_line(settings.runtest_args)},
      {"--check-type", std::string(name_of(settings.check_type))},
      hashed("its settings, such as retries and timeouts", without_local_parts(settings)),
      hashed("--strict or --fail-on", policy),
      {"the expectations",
       listed(shard.expectations, [](auto& list) { return list.name + " " + list.version; })},
      {"the baseline", shard.baseline_id},
      hashed("how it split the jobs; every shard needs the same --timings file, or none", shard.shard->split),
  };
}

std::string difference(const ShardFacts& own, const ShardFacts& wanted) {
  const auto [mine, theirs] = std::mismatch(own.begin(), own.end(), wanted.begin());
  if (mine == own.end()) return {};
  if (mine->opaque) return "it differs in " + mine->name;
  const auto shown = [](const std::string& value) {
    return value.empty() ? "none" : sys::shorten(value, 200);
  };
  return fmt::format("it differs in {} ({}, not {})", mine->name, shown(mine->value), shown(theirs->value));
}

}  // namespace cluster
