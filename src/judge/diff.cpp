#include "judge/diff.h"

#include <iterator>
#include <set>

#include "judge/comparison.h"
#include "judge/matcher.h"
#include "judge/reconcile.h"
#include "judge/telling_line.h"

namespace judge {
namespace {

using model::Attempt;
using model::CheckId;
using model::Failure;
using model::JobKey;
using model::JobResult;
using model::Outcome;

bool is_success(Outcome outcome) {
  return outcome == Outcome::pass || outcome == Outcome::xpass || outcome == Outcome::kpass;
}

// The checks and failures that stand for a job. It is empty for a job that has none.
struct Results {
  explicit Results(const Attempt* deciding) : attempt(deciding) {
    if (attempt == nullptr) return;
    ids = identify(attempt->checks);
    for (size_t i = 0; i < ids.size(); ++i) outcomes[ids[i]] = attempt->checks[i].outcome;
    for (const Failure& failure : attempt->failures) {
      if (failure.check) {
        failed_checks[{*failure.check, failure.ordinal}] = &failure;
      } else {
        other_failures.push_back(&failure);
      }
    }
  }

  std::optional<Outcome> outcome_of(const CheckId& id) const {
    const auto found = outcomes.find(id);
    return found == outcomes.end() ? std::nullopt : std::optional(found->second);
  }
  const Failure* failure_of(const CheckId& id) const {
    const auto found = failed_checks.find(id);
    return found == failed_checks.end() ? nullptr : found->second;
  }
  bool unfinished() const { return attempt != nullptr && !attempt->complete; }

  const model::Attempt* attempt = nullptr;
  std::vector<CheckId> ids;
  std::map<CheckId, Outcome> outcomes;
  std::map<CheckId, const Failure*> failed_checks;
  std::vector<const Failure*> other_failures;
};

// The deciding attempts of a job on both sides, made comparable. Either may be null.
class Sides {
 public:
  Sides(const JobResult* before, const JobResult* after)
      : old(before != nullptr ? before->deciding : nullptr),
        now(after != nullptr ? after->deciding : nullptr) {
    if (now == nullptr) return;
    std::vector<const Failure*> failures;
    if (old == nullptr) {
      for (const Failure& failure : now->failures) failures.push_back(&failure);
    } else {
      bare_old_ = without_own_remarks(*old, *now);
      bare_now_ = without_own_remarks(*now, *old);
      const Reconciled& pair = pair_.emplace(bare_old_ ? *bare_old_ : *old, bare_now_ ? *bare_now_ : *now);
      old = &pair.earlier();
      now = &pair.later();
      failures = pair.later_failures();
    }
    for (size_t i = 0; i < after->failures.size(); ++i) {
      if (!after->failures[i].unexpected()) expected.insert(failures[i]);
    }
  }

  const Attempt* old;
  const Attempt* now;
  // Those failures of `now` that the second run expects.
  std::set<const Failure*> expected;

 private:
  std::optional<Attempt> bare_old_;
  std::optional<Attempt> bare_now_;
  std::optional<Reconciled> pair_;
};

class JobDiff {
 public:
  JobDiff(const JobKey& key, const JobResult* before, const JobResult* after, const Matcher& matcher,
          Diff& diff)
      : key_(key),
        job_(after),
        sides_(before, after),
        old_(sides_.old),
        now_(sides_.now),
        matcher_(matcher),
        diff_(diff) {}

  void compare() {
    // Each says what the one side has that the other had too.
    std::optional<Comparison> forward;
    std::optional<Comparison> backward;
    if (old_.attempt != nullptr && now_.attempt != nullptr) {
      // Under another compiler or board, the same text may rightly make other checks.
      const Text text = old_.attempt->job == now_.attempt->job
                            ? text_of(*old_.attempt, *now_.attempt, Text::edited)
                            : Text::edited;
      forward.emplace(*old_.attempt, *now_.attempt, text);
      backward.emplace(*now_.attempt, *old_.attempt, Text::edited);
      if (ending_of(*now_.attempt) != Ending::cut_off) {
        for (const size_t place : forward->lost()) lost_.insert(old_.ids[place]);
      }
    }
    for (const auto& id : now_.ids) compare_present(id);
    for (const Failure* failure : now_.other_failures) {
      if (forward && forward->is_known(*failure)) continue;
      add(old_.attempt != nullptr ? Change::broken : Change::added, nullptr, failure,
          !sides_.expected.contains(failure));
    }
    for (const auto& id : old_.ids) {
      // What else an unfinished attempt lacks, it may only not have reached.
      if (!now_.outcome_of(id) && (lost_.contains(id) || !now_.unfinished())) compare_absent(id);
    }
    if (now_.unfinished()) return;
    const bool tested = now_.attempt != nullptr && tested_something(*now_.attempt);
    for (const Failure* failure : old_.other_failures) {
      if (!backward || !backward->has_counterpart(*failure))
        add(tested ? Change::fixed : Change::vanished, nullptr, failure, false);
    }
  }

 private:
  void compare_present(const CheckId& id) {
    const auto before = old_.outcome_of(id);
    const Outcome after = *now_.outcome_of(id);
    const Failure* old_failure = old_.failure_of(id);
    if (const Failure* failure = now_.failure_of(id)) {
      if (old_failure != nullptr && same_failure(*old_failure, *failure)) return;
      add(before ? Change::broken : Change::added, &id, failure, !sides_.expected.contains(failure));
      if (old_failure != nullptr) diff_.differences.back().kind_before = old_failure->kind;
    } else if (!before) {
      if (!old_.unfinished()) add(Change::added, &id, nullptr, false);
    } else if (is_skip(after) && !is_skip(*before)) {
      add(Change::newly_skipped, &id, nullptr, lost_.contains(id) && !may_skip(id));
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

  bool may_skip(const CheckId& id) const { return matcher_.allows_skip(matcher_.applying_to(key_), id.name); }

  void add(Change change, const CheckId* id, const Failure* failure, bool regression) {
    Difference difference{.change = change, .job = key_, .regression = regression};
    if (id != nullptr) {
      difference.check = id->name;
      difference.ordinal = id->ordinal;
      difference.before = old_.outcome_of(*id);
      difference.after = now_.outcome_of(*id);
    }
    if (failure != nullptr) {
      difference.kind = failure->kind;
      difference.cause = failure->kind == model::Kind::wrong ? telling_line(*failure).text : failure->cause;
    }
    ++diff_.counts[change];
    diff_.regressions += regression ? 1 : 0;
    diff_.differences.push_back(std::move(difference));
  }

  const JobKey& key_;
  const JobResult* job_;
  const Sides sides_;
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

// The files that a run was asked to run, as far as is known. A .sum may have been asked for anything.
class AskedFiles {
 public:
  explicit AskedFiles(const model::Run& run)
      : any_(run.origin == model::Origin::import), named_(run.scope.begin(), run.scope.end()) {
    std::ranges::copy_if(run.scope, std::back_inserter(globs_), is_glob);
  }

  bool has(const std::string& file) const {
    return any_ || named_.contains(file) || sys::any_glob_matches(globs_, file);
  }

 private:
  bool any_;
  std::set<std::string_view> named_;
  sys::Strings globs_;
};

// Why the second run's lack of a job is a gap; empty if it is none.
std::string gap_without(const JobKey& key, const JobResult& before, const model::Run& run,
                        const Selection& all_before, const Selection& after, const AskedFiles& asked) {
  if (run.shard) return "not in this shard";
  if (!run.gaps.empty()) return sys::join(run.gaps, "; ");
  const bool passed = before.deciding != nullptr && tally(before.deciding->checks)[Outcome::pass] > 0;
  const bool has_toolchain = after.toolchains.contains(key.toolchain) || after.stands_for_each_of(all_before);
  const bool missed =
      passed && has_toolchain && (after.imported || after.boards.contains(key.board)) && asked.has(key.file);
  return missed ? "it has passes in A, and B lacks it" : "";
}

// Empty if the second run has its say about the job.
std::string gap_in(const JobResult& job) {
  if (job.status == model::Status::not_run) return job.reason;
  return job.deciding != nullptr && ending_of(*job.deciding) == Ending::cut_off ? "its results are cut off"
                                                                                : "";
}

}  // namespace

Diff diff(const Side& before, const Side& after, Extent extent) {
  const Selection first(before);
  const Selection second(after);
  const AskedFiles asked(after.judged->run);
  const Matcher matcher(after.judged->run);
  Diff result{.doubt = sys::join(after.judged->run.gaps, "; ")};
  for (const auto& [key, jobs] : pair_up(first, second)) {
    const auto [old, now] = jobs;
    const bool in_both = old != nullptr && now != nullptr;
    if (!in_both && extent == Extent::shared) continue;
    result.compared_jobs += in_both ? 1 : 0;
    std::string reason =
        now != nullptr ? gap_in(*now) : gap_without(key, *old, after.judged->run, first, second, asked);
    if (!reason.empty()) {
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
