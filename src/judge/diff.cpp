#include "judge/diff.h"

#include <set>

#include "judge/matcher.h"
#include "judge/retry.h"

namespace judge {
namespace {

using model::CheckId;
using model::JobKey;
using model::JobResult;
using model::JudgedFailure;
using model::Outcome;

bool is_success(Outcome outcome) {
  return outcome == Outcome::pass || outcome == Outcome::xpass || outcome == Outcome::kpass;
}

// The checks and failures that stand for a job. It is empty for a job that has none.
struct Results {
  explicit Results(const JobResult* job) {
    if (job == nullptr || job->deciding == nullptr) return;
    attempt = job->deciding;
    ids = identify(attempt->checks);
    for (size_t i = 0; i < ids.size(); ++i) outcomes[ids[i]] = attempt->checks[i].outcome;
    for (const auto& judged : job->failures) {
      const model::Failure& failure = *judged.failure;
      if (failure.check) {
        failed_checks[{*failure.check, failure.ordinal}] = &judged;
      } else {
        other_failures.push_back(&judged);
      }
    }
  }

  std::optional<Outcome> outcome_of(const CheckId& id) const {
    const auto found = outcomes.find(id);
    return found == outcomes.end() ? std::nullopt : std::optional(found->second);
  }
  const JudgedFailure* failure_of(const CheckId& id) const {
    const auto found = failed_checks.find(id);
    return found == failed_checks.end() ? nullptr : found->second;
  }
  bool has_failure(const JudgedFailure& wanted) const {
    return std::ranges::any_of(other_failures,
                               [&](const auto* own) { return same_failure(*own->failure, *wanted.failure); });
  }
  bool unfinished() const { return attempt != nullptr && !attempt->complete; }

  const model::Attempt* attempt = nullptr;
  std::vector<CheckId> ids;
  std::map<CheckId, Outcome> outcomes;
  std::map<CheckId, const JudgedFailure*> failed_checks;
  std::vector<const JudgedFailure*> other_failures;
};

class JobDiff {
 public:
  JobDiff(const JobKey& key, const JobResult* before, const JobResult* after, const Matcher& matcher,
          Diff& diff)
      : key_(key), job_(after), old_(before), now_(after), matcher_(matcher), diff_(diff) {}

  void compare() {
    if (old_.attempt != nullptr && now_.attempt != nullptr && !now_.unfinished()) {
      const auto lost = newly_skipped(*old_.attempt, *now_.attempt);
      lost_.insert(lost.begin(), lost.end());
    }
    for (const auto& id : now_.ids) compare_present(id);
    for (const JudgedFailure* failure : now_.other_failures) {
      if (old_.has_failure(*failure)) continue;
      add(old_.attempt != nullptr ? Change::broken : Change::added, nullptr, failure, failure->unexpected());
    }
    // What an unfinished attempt lacks, it may only not have reached.
    if (now_.unfinished()) return;
    for (const auto& id : old_.ids) {
      if (!now_.outcome_of(id)) compare_absent(id);
    }
    const bool tested = now_.attempt != nullptr && tested_something(*now_.attempt);
    for (const JudgedFailure* failure : old_.other_failures) {
      if (!now_.has_failure(*failure))
        add(tested ? Change::fixed : Change::vanished, nullptr, failure, false);
    }
  }

 private:
  void compare_present(const CheckId& id) {
    const auto before = old_.outcome_of(id);
    const Outcome after = *now_.outcome_of(id);
    const JudgedFailure* old_failure = old_.failure_of(id);
    if (const JudgedFailure* failure = now_.failure_of(id)) {
      if (old_failure != nullptr && same_failure(*old_failure->failure, *failure->failure)) return;
      add(before ? Change::broken : Change::added, &id, failure, failure->unexpected());
      if (old_failure != nullptr) diff_.differences.back().kind_before = old_failure->failure->kind;
    } else if (!before) {
      if (!old_.unfinished()) add(Change::added, &id, nullptr, false);
    } else if (is_skip(after) && !is_skip(*before)) {
      add(Change::newly_skipped, &id, nullptr, *before == Outcome::pass && !may_skip(id));
    } else if (is_success(after) && !is_success(*before) && !is_skip(*before)) {
      if (!now_.unfinished()) add(Change::fixed, &id, old_failure, false);
    } else if (after != *before) {
      add(Change::changed, &id, nullptr, false);
    }
  }

  void compare_absent(const CheckId& id) {
    const bool left_out = job_ != nullptr && now_.attempt == nullptr && old_.outcome_of(id) == Outcome::pass;
    if (left_out || lost_.contains(id)) {
      add(Change::newly_skipped, &id, nullptr, !left_out && !may_skip(id));
    } else {
      add(Change::vanished, &id, old_.failure_of(id), false);
    }
  }

  bool may_skip(const CheckId& id) const {
    if (!job_->may_skip) return false;
    const auto entries = matcher_.applying_to(key_);
    return std::ranges::any_of(entries, [&](const model::Expectation* entry) {
      return entry->expect == model::Expect::unsupported && matcher_.names(*entry, id.name);
    });
  }

  void add(Change change, const CheckId* id, const JudgedFailure* failure, bool regression) {
    Difference difference{.change = change, .job = key_, .regression = regression};
    if (id != nullptr) {
      difference.check = id->name;
      difference.ordinal = id->ordinal;
      difference.before = old_.outcome_of(*id);
      difference.after = now_.outcome_of(*id);
    }
    if (failure != nullptr) {
      difference.kind = failure->failure->kind;
      difference.cause = failure->failure->cause;
    }
    ++diff_.counts[change];
    diff_.regressions += regression ? 1 : 0;
    diff_.differences.push_back(std::move(difference));
  }

  const JobKey& key_;
  const JobResult* job_;
  const Results old_;
  const Results now_;
  const Matcher& matcher_;
  Diff& diff_;
  std::set<CheckId> lost_;
};

struct Selection {
  explicit Selection(const Side& side) : imported(side.judged->run.origin == model::Origin::import) {
    for (const auto& job : side.judged->judgement.jobs) {
      if (!side.toolchain.empty() && job.key().toolchain != side.toolchain) continue;
      jobs.push_back(&job);
      toolchains.insert(job.key().toolchain);
      boards.insert(job.key().board);
    }
  }

  bool stands_for_each_of(const Selection& other) const {
    return imported && toolchains.size() == 1 && !other.toolchains.empty() &&
           !other.toolchains.contains(*toolchains.begin());
  }

  bool imported;
  std::vector<const JobResult*> jobs;
  std::set<std::string> toolchains;
  std::set<std::string> boards;
};

using Pairs = std::map<JobKey, std::pair<const JobResult*, const JobResult*>>;

Pairs pair_up(const Selection& before, const Selection& after) {
  const bool one_board = before.boards.size() == 1 && after.boards.size() == 1;
  const bool rename_before =
      (before.toolchains.size() == 1 && after.toolchains.size() == 1) || before.stands_for_each_of(after);
  const bool rename_after = !rename_before && after.stands_for_each_of(before);
  Pairs pairs;
  for (const JobResult* job : before.jobs) {
    const std::string& board = one_board ? *after.boards.begin() : job->key().board;
    for (const auto& toolchain : rename_before ? after.toolchains : std::set{job->key().toolchain})
      pairs[{job->key().file, toolchain, board}].first = job;
  }
  for (const JobResult* job : after.jobs) {
    for (const auto& toolchain : rename_after ? before.toolchains : std::set{job->key().toolchain})
      pairs[{job->key().file, toolchain, job->key().board}].second = job;
  }
  return pairs;
}

bool are_alike(const JobResult& before, const JobResult& after) {
  return before.deciding != nullptr && after.deciding != nullptr &&
         before.deciding->checks == after.deciding->checks &&
         same_failures(*before.deciding, *after.deciding);
}

// Empty if the second run has its say about the job.
std::string gap_in(const JobResult* job, const model::Run& run) {
  if (job == nullptr) return run.shard ? "not in this shard" : sys::join(run.gaps, "; ");
  if (job->status == model::Status::not_run) return job->reason;
  const bool cut_off = job->deciding != nullptr && !job->deciding->complete &&
                       std::ranges::none_of(job->failures, [](const auto& judged) {
                         return judged.failure->kind == model::Kind::unfinished;
                       });
  return cut_off ? "its results are cut off" : "";
}

}  // namespace

Diff diff(const Side& before, const Side& after) {
  const Matcher matcher(after.judged->run);
  Diff result{.doubt = sys::join(after.judged->run.gaps, "; ")};
  for (const auto& [key, jobs] : pair_up(Selection(before), Selection(after))) {
    const auto [old, now] = jobs;
    const bool in_both = old != nullptr && now != nullptr;
    result.compared_jobs += in_both ? 1 : 0;
    if (std::string reason = gap_in(now, after.judged->run); !reason.empty()) {
      result.gaps.push_back({key, std::move(reason)});
      if (now == nullptr || now->deciding == nullptr) continue;
    }
    if (!in_both || !are_alike(*old, *now)) JobDiff(key, old, now, matcher, result).compare();
  }
  return result;
}

model::Verdict verdict_of(const Diff& diff) {
  if (diff.regressions > 0) return model::Verdict::fail;
  const bool whole = diff.gaps.empty() && diff.doubt.empty() && diff.compared_jobs > 0;
  return whole ? model::Verdict::pass : model::Verdict::incomplete;
}

}  // namespace judge
