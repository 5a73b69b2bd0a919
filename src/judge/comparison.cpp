#include "judge/comparison.h"

#include <unordered_map>

#include "judge/signature.h"

namespace judge {
namespace {

using model::Attempt;
using model::Failure;
using model::Kind;
using model::Outcome;

bool went_well(Outcome outcome) { return !is_skip(outcome) && !is_failing(outcome); }

}  // namespace

Ending ending_of(const Attempt& attempt) {
  const auto any = [&](auto fits) { return std::ranges::any_of(attempt.failures, fits); };
  if (any([](const Failure& one) { return one.kind == Kind::unfinished; })) return Ending::died;
  if (!attempt.complete) return Ending::cut_off;
  if (any([](const Failure& one) { return one.cause.starts_with(model::kTclError); }))
    return Ending::tcl_error;
  size_t tested = attempt.checks.size();
  while (tested > 0 && !went_well(attempt.checks[tested - 1].outcome)) --tested;
  const bool unbuilt = any([&](const Failure& one) {
    return one.kind == Kind::build && static_cast<size_t>(one.position) >= tested;
  });
  return unbuilt ? Ending::no_build : Ending::ran_out;
}

bool same_failure(const Failure& one, const Failure& other) {
  if (one.kind != other.kind || one.check != other.check || one.ordinal != other.ordinal) return false;
  return one.check || one.cause == other.cause || identity_of(one) == identity_of(other);
}

bool same_failures(const Attempt& one, const Attempt& other) {
  return std::ranges::equal(one.failures, other.failures, [](const Failure& a, const Failure& b) {
    return a.position == b.position && same_failure(a, b);
  });
}

void renew_identities(Attempt& attempt) {
  const auto has_remark = [](const Failure& one) {
    return one.check && model::bare_name(*one.check) != *one.check;
  };
  if (std::ranges::any_of(attempt.failures, has_remark)) identify_failures(attempt);
}

Text text_of(const Attempt& a, const Attempt& b, Text if_unknown) {
  if (a.text_hash.empty() || b.text_hash.empty()) return if_unknown;
  return a.text_hash == b.text_hash ? Text::same : Text::edited;
}

Comparison::Comparison(const Attempt& a, const Attempt& b, Text text) : a_(a), b_(b) {
  align();
  const bool ended_well =
      ending_of(b) == Ending::ran_out && !b.checks.empty() && went_well(b.checks.back().outcome);
  for (size_t i = 0; i < gaps_.size(); ++i) weigh(gaps_[i], i >= gaps_before_last_pass_ && !ended_well, text);
  for (const Failure& failure : a.failures) {
    if (failure.check) {
      failed_checks_[{*failure.check, failure.ordinal}] = failure.kind;
    } else {
      other_failures_.insert(identity_of(failure));
    }
  }
}

void Comparison::align() {
  // For each name, its places in A, and how often B has had it so far.
  std::unordered_map<std::string_view, std::pair<std::vector<size_t>, size_t>> names;
  for (size_t i = 0; i < a_.checks.size(); ++i) names[model::bare_name(a_.checks[i].name)].first.push_back(i);

  // By the place in A after a shared check: that check's outcome in B, and what only B has after it.
  std::vector<std::optional<Outcome>> shared(a_.checks.size() + 1);
  std::vector<Outcomes> only_in_b(a_.checks.size() + 1);
  size_t after = 0;
  for (const auto& [outcome, name] : b_.checks) {
    auto& [places, seen] = names[model::bare_name(name)];
    const size_t ordinal = seen++;
    if (ordinal < places.size() && is_skip(a_.checks[places[ordinal]].outcome) == is_skip(outcome)) {
      after = places[ordinal] + 1;
      shared[after] = outcome;
    } else {
      only_in_b[after].push_back(outcome);
    }
  }

  for (size_t place = 0; place < shared.size(); ++place) {
    if (place > 0 && !shared[place]) {
      gaps_.back().end = place;
      continue;
    }
    if (place > 0 && went_well(*shared[place])) gaps_before_last_pass_ = gaps_.size();
    gaps_.push_back({place, place, std::move(only_in_b[place])});
  }
}

void Comparison::weigh(Gap& gap, bool nothing_follows, Text text) {
  Outcomes mine;
  std::vector<size_t> passes;
  for (size_t i = gap.begin; i < gap.end; ++i) {
    mine.push_back(a_.checks[i].outcome);
    if (mine.back() == Outcome::pass) passes.push_back(i);
  }
  if (mine == gap.theirs) return;
  gap.gave_up = nothing_follows || std::ranges::count_if(gap.theirs, model::is_skip) >
                                       std::ranges::count_if(mine, model::is_skip);
  const ptrdiff_t renamed =
      gap.gave_up ? 0 : std::min(std::ranges::count(gap.theirs, Outcome::pass), std::ssize(passes));
  if (gap.gave_up || text == Text::same) {
    lost_.insert(lost_.end(), passes.begin() + renamed, passes.end());
  } else {
    removed_ += passes.size() - renamed;
  }
}

bool Comparison::dodges(const Failure& failure) const {
  const size_t place = std::min<size_t>(failure.position, a_.checks.size());
  const Gap& gap = *std::ranges::partition_point(gaps_, [&](const Gap& one) { return one.end < place; });
  const bool at_shared_check = place == gap.end && place < a_.checks.size();
  if (failure.check) return gap.gave_up && !at_shared_check;
  // The skip with which the file answered the compiler is there again.
  if (failure.kind == Kind::build && at_shared_check && is_skip(a_.checks[place].outcome)) return true;
  return gap.gave_up && !sys::has(gap.theirs, Outcome::pass);
}

bool Comparison::reaches() const {
  return tested_something(b_) && ending_of(b_) != Ending::cut_off && lost_.empty() &&
         std::ranges::none_of(a_.failures, [&](const Failure& failure) { return dodges(failure); });
}

bool Comparison::has_counterpart(const Failure& failure) const {
  if (!failure.check) return other_failures_.contains(identity_of(failure));
  const auto found = failed_checks_.find({*failure.check, failure.ordinal});
  return found != failed_checks_.end() && found->second == failure.kind;
}

}  // namespace judge
