#include "cluster/merge.h"

#include <set>

#include "cluster/shard_facts.h"
#include "judge/verdict.h"

namespace cluster {
namespace {

using model::Run;
using model::Status;

std::set<model::JobKey> keys_of(const std::vector<model::Job>& jobs) {
  std::set<model::JobKey> keys;
  for (const auto& job : jobs) keys.insert(job.key);
  return keys;
}

// Why the record cannot stand for any shard; empty if it can.
std::string flaw_in(const Run& run) {
  if (!run.shard) return "it is a whole run, and not a shard";
  const auto& [index, split] = std::tie(run.shard->index, run.shard->split);
  const bool sound = index >= 1 && index <= static_cast<int>(split.size()) &&
                     run.plan.size() == split[index - 1].size() &&
                     keys_of(run.plan) == keys_of(split[index - 1]);
  return sound ? "" : "its plan is not that of its shard";
}

// Adds the tested facts that `known` lacks, and replaces those that it has in doubt.
void add_unknown(model::Facts& known, const model::Facts& more) {
  for (const auto& fact : more) {
    if (fact.scope != model::Scope::tested) continue;
    const auto same = std::ranges::find_if(
        known, [&](auto& one) { return one.name == fact.name && one.toolchain == fact.toolchain; });
    if (same == known.end()) {
      known.push_back(fact);
    } else if (!same->doubt.empty()) {
      *same = fact;
    }
  }
}

// Shards that belong together. One that never began lacks most facts and fits any group, so the group's
// subject has the facts of all its members.
struct Group {
  model::Subject subject;
  std::set<int> indexes;

  std::vector<model::Difference> differences_from(const model::Subject& other) const {
    return differences(subject, other, model::Scope::tested);
  }
};

Group largest_group(const std::vector<std::pair<const Part*, model::Subject>>& shards) {
  Group largest;
  std::set<const Part*> grouped;
  for (const auto& [founder, first] : shards) {
    if (grouped.contains(founder)) continue;
    Group group{first};
    for (const auto& [part, subject] : shards) {
      if (!group.differences_from(subject).empty()) continue;
      add_unknown(group.subject.facts, subject.facts);
      group.indexes.insert(part->run.shard->index);
      grouped.insert(part);
    }
    if (group.indexes.size() > largest.indexes.size()) largest = std::move(group);
  }
  return largest;
}

std::vector<const Part*> choose_parts(const std::vector<Part>& parts, sys::Strings& gaps) {
  std::vector<std::pair<const Part*, model::Subject>> shards;
  for (const auto& part : parts) {
    if (const std::string flaw = flaw_in(part.run); !flaw.empty()) {
      gaps.push_back(fmt::format("{} is foreign: {}", part.directory, flaw));
    } else {
      shards.emplace_back(&part, subject_of_shard(part.run));
    }
  }
  if (shards.empty())
    sys::fail("there is no shard to merge: {}; `run --shard I/N` makes one", sys::join(gaps, "; "));
  // The order of the arguments must not decide which of two records stands.
  const auto rank = [](const Part* part) {
    return std::tie(part->run.shard->index, part->run.started, part->directory);
  };
  std::ranges::sort(shards, [&](auto& a, auto& b) { return rank(a.first) < rank(b.first); });

  const Group group = largest_group(shards);
  std::vector<const Part*> taken;
  for (const auto& [part, subject] : shards) {
    const model::Shard& shard = *part->run.shard;
    if (const auto found = group.differences_from(subject); !found.empty()) {
      gaps.push_back(fmt::format("{} in {} is foreign: it differs in {}", label_of(shard), part->directory,
                                 describe(found[0])));
    } else if (!taken.empty() && taken.back()->run.shard->index == shard.index) {
      gaps.push_back(fmt::format("{} is repeated: {} was taken, and {} was not", label_of(shard),
                                 taken.back()->directory, part->directory));
    } else {
      taken.push_back(part);
    }
  }
  return taken;
}

void keep_common(std::map<std::string, std::string>& all, const std::map<std::string, std::string>& one) {
  std::erase_if(
      all, [&](const auto& pair) { return !one.contains(pair.first) || one.at(pair.first) != pair.second; });
}

// What the machines do not have in common is unknown of the whole run.
void add_survey(Run& merged, const Run& shard) {
  if (!is_surveyed(shard)) return;
  if (!is_surveyed(merged)) merged.survey = shard.survey;
  std::erase_if(merged.survey, [&](const model::Fact& fact) {
    return fact.scope != model::Scope::tested && !sys::has(shard.survey, fact);
  });
}

void add_machine(Run& merged, const Run& shard) {
  const model::Environment& machine = shard.environment;
  for (model::Gpu gpu : machine.gpus) {
    gpu.host = machine.host;
    if (!sys::has(merged.environment.gpus, gpu)) merged.environment.gpus.push_back(std::move(gpu));
  }
  std::string& hosts = merged.environment.host;
  if (!sys::has(sys::split(hosts, ','), machine.host)) hosts += (hosts.empty() ? "" : ",") + machine.host;
  merged.environment.workers += machine.workers;
  keep_common(merged.environment.variables, machine.variables);
  keep_common(merged.labels, shard.labels);
  merged.sick_gpus.insert(merged.sick_gpus.end(), shard.sick_gpus.begin(), shard.sick_gpus.end());
  merged.broken_tools.insert(merged.broken_tools.end(), shard.broken_tools.begin(), shard.broken_tools.end());
  merged.tool_check_due = merged.tool_check_due || shard.tool_check_due;
  merged.probe_passed = merged.probe_passed || shard.probe_passed;
  merged.policy.gpu_required = merged.policy.gpu_required || shard.policy.gpu_required;
}

// A remark that all shards make is about the run.
sys::Strings remarks_of(const std::vector<const Part*>& parts) {
  sys::Strings remarks;
  for (const Part* part : parts) {
    for (const auto& remark : part->run.remarks) {
      const bool common =
          std::ranges::all_of(parts, [&](auto* other) { return sys::has(other->run.remarks, remark); });
      const std::string text = common ? remark : fmt::format("In {}: {}", label_of(*part->run.shard), remark);
      if (!sys::has(remarks, text)) remarks.push_back(text);
    }
  }
  return remarks;
}

class Merger {
 public:
  explicit Merger(const Run& first)
      : run_{.started = first.started,
             .labels = first.labels,
             .environment = first.environment,
             .settings = first.settings,
             .policy = first.policy,
             .expectations = first.expectations,
             .scope = first.scope,
             .baseline_id = first.baseline_id} {
    run_.environment.host.clear();
    run_.environment.gpus.clear();
    run_.environment.workers = 0;
  }

  void add(const Run& shard) {
    const std::string name = label_of(*shard.shard);
    const int first_worker = workers_;
    const model::Judgement judgement = judge::judge(shard);
    size_t without_gpu = 0;
    for (const auto& job : judgement.jobs) {
      run_.plan.push_back(*job.job);
      if (job.status == Status::not_run) run_.plan.back().why_unrun = fmt::format("{}: {}", name, job.reason);
      if (job.fails_run) failing_.emplace(job.key(), name);
      const bool needed_gpu =
          job.job->gpu != model::GpuNeed::none && job.deciding != nullptr && !job.may_skip;
      if (needed_gpu && job.deciding->gpus.empty() && !job.deciding->gpus_healthy &&
          job.deciding->passes_on_gpu == 0)
        ++without_gpu;
      for (const auto* attempt : job.attempts) {
        run_.attempts.emplace_back(*attempt).worker += first_worker;
        workers_ = std::max(workers_, run_.attempts.back().worker + 1);
      }
    }
    if (without_gpu > 0) {
      gpu_gaps_.push_back(fmt::format("{} had no GPU on {} for {}", name, shard.environment.host,
                                      sys::count_of(without_gpu, "GPU job")));
    }
    run_.started = std::min(run_.started, shard.started);
    run_.baseline.insert(run_.baseline.end(), shard.baseline.begin(), shard.baseline.end());
    run_.since_green.insert(run_.since_green.end(), shard.since_green.begin(), shard.since_green.end());
    add_machine(run_, shard);
    add_survey(run_, shard);
  }

  void add_missing(const std::vector<model::Job>& jobs, const std::string& name) {
    missing_.push_back(name + " is missing");
    for (const auto& job : jobs) run_.plan.emplace_back(job).why_unrun = missing_.back();
  }

  Run finish() && {
    // Otherwise one machine with a GPU would vouch for the GPU jobs of all.
    const bool had_gpu = !run_.environment.gpus.empty() ||
                         std::ranges::any_of(run_.attempts, [](auto& one) { return !one.gpus.empty(); });
    if (run_.policy.gpu_required && had_gpu) run_.gaps = gpu_gaps_;
    const model::Judgement judgement = judge::judge(run_);
    for (const auto& job : judgement.jobs) {
      if (job.status == Status::not_run) std::erase(missing_, job.reason);
      // An expectation for one kind of GPU holds in a run that has several.
      if (!job.fails_run && failing_.contains(job.key())) {
        run_.gaps.push_back(
            fmt::format("{} failed in {}, and only an expectation for another shard's GPU covers it",
                        label_of(job.key()), failing_.at(job.key())));
      }
    }
    // These had no job to be named by.
    run_.gaps.insert(run_.gaps.end(), missing_.begin(), missing_.end());
    return std::move(run_);
  }

 private:
  Run run_;
  int workers_ = 0;
  std::map<model::JobKey, std::string> failing_;
  sys::Strings gpu_gaps_;
  sys::Strings missing_;
};

}  // namespace

Merged merge(const std::vector<Part>& parts) {
  sys::Strings gaps;
  const auto taken = choose_parts(parts, gaps);
  Merger merger(taken[0]->run);
  model::Shard shard = *taken[0]->run.shard;
  auto next = taken.begin();
  for (shard.index = 1; shard.index <= static_cast<int>(shard.split.size()); ++shard.index) {
    if (next != taken.end() && (*next)->run.shard->index == shard.index) {
      merger.add((*next++)->run);
    } else {
      merger.add_missing(shard.split[shard.index - 1], label_of(shard));
    }
  }
  Merged merged{std::move(merger).finish(), taken};
  merged.run.gaps.insert(merged.run.gaps.begin(), gaps.begin(), gaps.end());
  merged.run.remarks = remarks_of(taken);
  return merged;
}

}  // namespace cluster
