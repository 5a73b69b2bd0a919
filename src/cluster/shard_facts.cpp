#include "cluster/shard_facts.h"

#include "codec/model_json.h"
#include "sys/hash.h"

namespace cluster {
namespace {

model::Fact hashed(const std::string& name, codec::Json value) {
  const std::string digest = sys::hash(codec::dump(std::move(value)));
  return {name, digest.substr(0, 12), digest};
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
std::string lists_of(const model::Run& run) {
  sys::Strings lists;
  for (const auto& list : run.expectations) lists.push_back(list.name + " " + list.version);
  std::ranges::sort(lists);
  return sys::join(lists, "; ");
}

}  // namespace

model::Subject subject_of_shard(const model::Run& shard) {
  std::map<model::JobKey, model::Job> jobs;
  for (const auto& part : shard.shard->split) {
    for (const auto& job : part) jobs[job.key] = job;
  }
  model::Policy policy = shard.policy;
  policy.gpu_required = false;
  const model::Facts planning = {
      {"the number of shards", std::to_string(shard.shard->split.size())},
      {"the label commit", label_of(shard, "commit")},
      {"the label branch", label_of(shard, "branch")},
      {"the version of dejaroc", shard.environment.dejaroc_version},
      hashed("the jobs of the whole run", jobs),
      hashed("its settings, such as retries and timeouts", without_local_parts(shard.settings)),
      hashed("--strict or --fail-on", policy),
      {"the expectations", lists_of(shard)},
      {"the baseline", shard.baseline_id},
      hashed("how it split the jobs; every shard needs the same --timings file, or none", shard.shard->split),
  };
  model::Subject subject = subject_of(shard);
  subject.facts.insert(subject.facts.end(), planning.begin(), planning.end());
  return subject;
}

}  // namespace cluster
