#include "hindsight/since_green.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "judge/changes.h"
#include "judge/verdict.h"
#include "store/earlier_runs.h"

namespace hindsight {
namespace {

using model::SinceGreen;
using model::Verdict;

auto rank_of(const SinceGreen& since) { return std::pair(!since.passed_none, since.started); }

class Search {
 public:
  Search(const model::JudgedRun& judged, Sources sources)
      : judged_(judged), run_(judged.run), sources_(std::move(sources)) {
    if (run_.baseline_id.empty()) return;
    ask(sources_.baseline, kPatience,
        [&] { baseline_ = judge::judged(sources_.baseline(run_.baseline_id).run); });
  }

  // Nothing if it cannot be told whether there was one.
  std::optional<SinceGreen> under(const std::string& toolchain) {
    std::optional<SinceGreen> found;
    for (const auto& other : {known(toolchain), in_database(toolchain, store::Likeness::same_configuration),
                              in_baseline(toolchain)}) {
      if (other && (!found || rank_of(*other) > rank_of(*found))) found = other;
    }
    if (!found) found = in_database(toolchain, store::Likeness::any_other);
    return found || !sources_.database ? found : SinceGreen{.toolchains = {toolchain}};
  }

 private:
  SinceGreen since(const model::Run& green, const std::string& toolchain, bool passed_none) const {
    return {green.id,
            green.started,
            {toolchain},
            judge::telling_differences(green, run_, toolchain),
            passed_none};
  }

  std::set<model::JobKey> red_jobs(const std::string& toolchain) const {
    std::set<model::JobKey> jobs;
    for (const auto& job : judged_.judgement.jobs) {
      const bool is_red = job.fails_run || job.status == model::Status::not_run || job.lost_passes > 0;
      if (is_red && job.key().toolchain == toolchain) jobs.insert(job.key());
    }
    return jobs;
  }

  std::optional<SinceGreen> known(const std::string& toolchain) const {
    for (SinceGreen one : run_.since_green) {
      if (one.run.empty() || !sys::has(one.toolchains, toolchain)) continue;
      one.toolchains = {toolchain};
      std::erase_if(one.differences,
                    [&](const auto& fact) { return !fact.toolchain.empty() && fact.toolchain != toolchain; });
      return one;
    }
    return std::nullopt;
  }

  std::optional<SinceGreen> in_database(const std::string& toolchain, store::Likeness likeness) {
    store::ComparedRun compared = store::compared_run(run_);
    std::erase_if(compared.configurations, [&](const auto& one) { return one.toolchain != toolchain; });
    // A green run of other files says little about these.
    compared.jobs = red_jobs(toolchain);
    std::optional<SinceGreen> found;
    ask(sources_.database, kLockPatience, [&] {
      const auto database = sources_.database();
      const auto id =
          database ? store::earlier_run(*database, compared, store::Wanted::green, likeness) : std::nullopt;
      if (!id) return;
      found = since(store::load_setup(*database, *id).value(), toolchain,
                    !compared.jobs.empty() && !store::passed_any(*database, *id, compared.jobs));
    });
    return found;
  }

  std::optional<SinceGreen> in_baseline(const std::string& toolchain) const {
    const bool is_green =
        baseline_ && std::ranges::any_of(baseline_->judgement.toolchains, [&](const auto& one) {
          return one.name == toolchain && one.verdict == Verdict::pass;
        });
    if (!is_green) return std::nullopt;
    const auto red = red_jobs(toolchain);
    const bool passed_any = std::ranges::any_of(baseline_->judgement.jobs, [&](const model::JobResult& job) {
      using enum model::Status;
      return job.status != not_run && job.status != skipped && job.status != failed &&
             red.contains(job.key());
    });
    return since(baseline_->run, toolchain, !red.empty() && !passed_any);
  }

  const model::JudgedRun& judged_;
  const model::Run& run_;
  Sources sources_;
  std::optional<model::JudgedRun> baseline_;
};

// Toolchains with the same green run share an entry.
void add(std::vector<SinceGreen>& all, SinceGreen one) {
  const auto same = std::ranges::find(all, one.run, &SinceGreen::run);
  if (same == all.end()) return all.push_back(std::move(one));
  same->toolchains.push_back(one.toolchains[0]);
  same->passed_none = same->passed_none && one.passed_none;
  for (auto& difference : one.differences) {
    if (!sys::has(same->differences, difference)) same->differences.push_back(std::move(difference));
  }
}

}  // namespace

void add_since_green(model::JudgedRun& judged, Sources sources) {
  std::vector<SinceGreen> all;
  const auto& toolchains = judged.judgement.toolchains;
  if (judged.judgement.verdict != Verdict::pass && judged.run.origin != model::Origin::repro) {
    Search search(judged, std::move(sources));
    // An expired entry fails a strict run, and none of its toolchains.
    const bool is_of_the_whole =
        std::ranges::all_of(toolchains, [](const auto& one) { return one.verdict == Verdict::pass; });
    for (const auto& toolchain : toolchains) {
      if (toolchain.verdict == Verdict::pass && !is_of_the_whole) continue;
      if (auto found = search.under(toolchain.name)) add(all, std::move(*found));
    }
  }
  judged.run.since_green = std::move(all);
  judged.findings.changes = judge::changes_since_green(judged.run, judged.judgement);
}

}  // namespace hindsight
