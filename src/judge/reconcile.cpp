#include "judge/reconcile.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "judge/signature.h"

namespace judge {
namespace {

using model::Account;
using model::Attempt;
using model::Check;
using model::Failure;
using model::Kind;

enum class Role { earlier, later };

constexpr size_t kNone = std::string_view::npos;

std::string_view first_line_of(const Check& check) {
  return std::string_view(check.name).substr(0, check.name.find_first_of("\r\n"));
}

bool has_crash(const Attempt& attempt) {
  return std::ranges::count(attempt.failures, Kind::crash, &Failure::kind) > 0;
}

class Filler {
 public:
  Filler(const Attempt& poor, const Attempt& full, Role role)
      : poor_(poor),
        full_(full),
        role_(role),
        partners_(poor.checks.size(), kNone),
        places_(poor.checks.size() + 1),
        repeats_(full.checks.size(), kNone),
        taken_(full.checks.size()) {}

  Attempt fill() {
    pair_by(first_line_of);
    for (size_t i = 0; i < partners_.size(); ++i) {
      if (partners_[i] != kNone && poor_.checks[i].outcome == full_.checks[partners_[i]].outcome)
        repeats_[partners_[i]] = i;
    }
    same_lines_ = poor_.checks.size() == full_.checks.size() && !sys::has(repeats_, kNone);
    Attempt result = poor_;
    result.checks = ordered_checks();
    result.failures = failures_of_checks();
    if (poor_.account == full_.account) {
      for (const Failure& failure : poor_.failures) {
        if (!failure.check) result.failures.push_back(moved(failure));
      }
    } else {
      add_other_failures(result);
    }
    std::ranges::stable_sort(result.failures, {}, [](const Failure& one) {
      return std::pair(one.position, one.check.has_value());
    });
    identify_failures(result);
    return result;
  }

  const std::vector<size_t>& places() const { return places_; }

 private:
  // Pairs the checks that have no partner yet, in their order among those with the same key.
  template <typename KeyOf>
  void pair_by(KeyOf key_of) {
    std::unordered_map<std::string_view, std::vector<size_t>> waiting;
    for (size_t i = full_.checks.size(); i-- > 0;) {
      if (!taken_[i]) waiting[key_of(full_.checks[i])].push_back(i);
    }
    for (size_t i = 0; i < partners_.size(); ++i) {
      if (partners_[i] != kNone) continue;
      auto& places = waiting[key_of(poor_.checks[i])];
      if (places.empty()) continue;
      taken_[partners_[i] = places.back()] = true;
      places.pop_back();
    }
  }

  std::vector<Check> ordered_checks() {
    std::vector<Check> named = poor_.checks;
    for (size_t i = 0; i < named.size(); ++i) {
      const bool may_be_cut = first_line_of(named[i]).size() == named[i].name.size();
      if (partners_[i] != kNone && may_be_cut) named[i].name = full_.checks[partners_[i]].name;
    }
    std::vector<size_t> order(named.size());
    std::iota(order.begin(), order.end(), 0);
    if (poor_.account == Account::sorted_sum) {
      pair_by([](const Check& check) { return model::bare_name(check.name); });
      // What is left may have been renamed, or else stands in place of the first check that is missing.
      const size_t first_missing = std::find(taken_.begin(), taken_.end(), false) - taken_.begin();
      pair_by([](const Check& check) { return std::string_view(name_of(check.outcome)); });
      std::ranges::stable_sort(
          order, {}, [&](size_t i) { return partners_[i] == kNone ? first_missing : partners_[i]; });
    }
    std::vector<Check> checks;
    for (const size_t i : order) {
      places_[i] = checks.size();
      checks.push_back(std::move(named[i]));
    }
    places_.back() = checks.size();
    return checks;
  }

  Failure moved(Failure failure) const {
    failure.position = static_cast<int>(places_[std::min<size_t>(failure.position, places_.size() - 1)]);
    return failure;
  }

  // Where in the poor attempt the line at a failure of the full one stands, if it does.
  size_t repeat_of(const Failure& failure) const {
    return static_cast<size_t>(failure.position) < repeats_.size() ? repeats_[failure.position] : kNone;
  }

  // Whether the poor attempt's failure may be the full one's, behind the same line.
  bool may_be(const Failure& mine, const Failure& theirs) const {
    if (poor_.account == full_.account) return false;
    if (mine.kind == Kind::build || theirs.kind == Kind::build) return true;
    if (sys::contains(full_.checks[theirs.position].name, "\n")) return true;
    if (poor_.account == Account::sum_and_log) return false;
    // A death leaves a line of its own. An internal error may show in the log alone.
    if (theirs.kind == Kind::crash) return poor_crashed_ || sys::contains(theirs.cause, ": internal-error: ");
    return mine.kind == Kind::crash && full_crashed_;
  }

  std::vector<Failure> failures_of_checks() const {
    std::unordered_map<size_t, const Failure*> behind_same_line;
    for (const Failure& failure : full_.failures) {
      if (failure.check) behind_same_line[repeat_of(failure)] = &failure;
    }
    std::vector<Failure> failures;
    for (const Failure& failure : poor_.failures) {
      if (!failure.check) continue;
      failures.push_back(moved(failure));
      const auto theirs = behind_same_line.find(failure.position);
      if (theirs != behind_same_line.end() && may_be(failure, *theirs->second))
        failures.back().kind = theirs->second->kind;
    }
    return failures;
  }

  // Equal for failures with no check that the poor account cannot tell apart.
  std::string look_of(Failure failure) const {
    const bool has_log = poor_.account == Account::sum_and_log;
    if (failure.kind == Kind::unfinished || (failure.kind == Kind::crash && !has_log)) failure.cause.clear();
    if (poor_.account == Account::sorted_sum && failure.cause.starts_with(model::kTclError))
      failure.cause.erase(0, model::kTclError.size());
    return identity_of(failure);
  }

  // Whether the poor attempt may have had this failure too, with no line for it.
  bool may_have_had(const Failure& failure) const {
    if (failure.kind == Kind::build) {
      const size_t repeat = repeat_of(failure);
      return same_lines_ || (repeat != kNone && is_skip(poor_.checks[repeat].outcome));
    }
    if (poor_.account == Account::sorted_sum && failure.kind == Kind::crash && poor_crashed_)
      return same_lines_;
    // Else these would count as fixed.
    const bool unseen = failure.kind == Kind::sanitizer ||
                        (failure.kind == Kind::unfinished && poor_.account != Account::sum_and_log);
    return unseen && same_lines_ && role_ == Role::later;
  }

  // Whether the poor attempt has it only because its lines were read with less around them.
  bool is_misread(const Failure& failure) const {
    if (!same_lines_) return false;
    if (failure.kind == Kind::build) return full_.account == Account::runner;
    return poor_.account == Account::sorted_sum && failure.kind == Kind::crash && full_crashed_;
  }

  void add_other_failures(Attempt& result) const {
    std::set<std::string> mine;
    std::set<std::string> theirs;
    for (const Failure& failure : poor_.failures) {
      if (!failure.check) mine.insert(look_of(failure));
    }
    for (const Failure& failure : full_.failures) {
      if (failure.check) continue;
      const std::string look = look_of(failure);
      theirs.insert(look);
      if (!mine.contains(look) && !may_have_had(failure)) continue;
      const size_t repeat = repeat_of(failure);
      result.failures.emplace_back(failure).position =
          static_cast<int>(repeat == kNone ? places_.back() : places_[repeat]);
    }
    for (const Failure& failure : poor_.failures) {
      if (!failure.check && !theirs.contains(look_of(failure)) && !is_misread(failure))
        result.failures.push_back(moved(failure));
    }
  }

  const Attempt& poor_;
  const Attempt& full_;
  const Role role_;
  const bool poor_crashed_ = has_crash(poor_);
  const bool full_crashed_ = has_crash(full_);
  // For each check of the poor attempt: its place in the full one, and its place in the result.
  std::vector<size_t> partners_;
  std::vector<size_t> places_;
  // For each check of the full attempt: where the poor one has the very same line, and whether it is paired.
  std::vector<size_t> repeats_;
  std::vector<bool> taken_;
  bool same_lines_ = false;
};

std::unordered_set<std::string_view> names_in(const Attempt& attempt) {
  std::unordered_set<std::string_view> names;
  for (const Check& check : attempt.checks) names.insert(model::bare_name(check.name));
  return names;
}

}  // namespace

Reconciled::Reconciled(const Attempt& earlier, const Attempt& later) : earlier_(earlier), later_(later) {
  if (later.account > earlier.account) {
    Filler filler(later, earlier, Role::later);
    new_later_ = filler.fill();
    places_ = filler.places();
  } else if (earlier.account > later.account || earlier.account == Account::sorted_sum) {
    new_earlier_ = Filler(earlier, later, Role::earlier).fill();
  }
}

std::vector<const Failure*> Reconciled::later_failures() const {
  std::vector<const Failure*> found;
  if (!new_later_) {
    for (const Failure& failure : later_.failures) found.push_back(&failure);
    return found;
  }
  std::map<size_t, const Failure*> by_place;
  std::map<std::string_view, const Failure*> by_cause;
  for (const Failure& failure : new_later_->failures)
    (failure.check ? by_place[failure.position] : by_cause[failure.cause]) = &failure;
  for (const Failure& failure : later_.failures) {
    const size_t place = places_[std::min<size_t>(failure.position, places_.size() - 1)];
    found.push_back(failure.check ? by_place[place] : by_cause[failure.cause]);
  }
  return found;
}

std::optional<Attempt> without_own_remarks(const Attempt& attempt, const Attempt& other) {
  if (attempt.failures.empty()) return std::nullopt;
  const auto mine = names_in(attempt);
  const auto theirs = names_in(other);
  // Beside a failure, the remark is all that tells a new way to fail.
  auto sound = theirs;
  for (const Check& check : other.checks) {
    if (is_failing(check.outcome)) sound.erase(model::bare_name(check.name));
  }
  std::optional<Attempt> result;
  for (size_t i = 0; i < attempt.checks.size(); ++i) {
    const std::string_view name = model::bare_name(attempt.checks[i].name);
    if (!is_failing(attempt.checks[i].outcome) || !name.ends_with(')') || theirs.contains(name)) continue;
    const std::string_view stem = name.substr(0, name.rfind(" ("));
    if (mine.contains(stem) || !sound.contains(stem)) continue;
    if (!result) result = attempt;
    result->checks[i].name = stem;
  }
  if (result) identify_failures(*result);
  return result;
}

}  // namespace judge
