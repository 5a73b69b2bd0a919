#include "judge/racy.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "model/name_faults.h"

namespace judge {
namespace {

using model::CheckId;
using model::Outcome;

bool went_wrong(Outcome outcome) {
  return is_failing(outcome) || outcome == Outcome::xfail || outcome == Outcome::kfail;
}

std::pair<std::string, int> key_of(const model::JudgedFailure& one) {
  return {one.failure->check.value_or(one.signature), one.failure->ordinal};
}

// What attempts on one kind of GPU have in common.
class Alike {
 public:
  void add(const AttemptFailures& one) {
    ++attempts_;
    const auto ids = identify(one.attempt->checks);
    for (size_t i = 0; i < ids.size(); ++i) {
      const Outcome outcome = one.attempt->checks[i].outcome;
      if (is_tested(outcome) && !went_wrong(outcome)) passed_.insert(ids[i]);
    }
    std::set<std::pair<std::string, int>> keys;
    for (const auto& failure : *one.failures) keys.insert(key_of(failure));
    for (const auto& key : keys) ++attempts_with_[key];
  }

  std::vector<std::string_view> racy_in(const AttemptFailures& one) const {
    const std::set<size_t> effects = effects_of_chance(one);
    const auto ids = identify(one.attempt->checks);
    const std::set<CheckId> own(ids.begin(), ids.end());
    std::vector<std::string_view> names;
    for (size_t i = 0; i < ids.size(); ++i) {
      if (!went_wrong(one.attempt->checks[i].outcome) || effects.contains(i)) continue;
      // A test may add a remark of its own to a failing check, as in "step (too far)".
      const CheckId unremarked{model::without_extra(ids[i].name), ids[i].ordinal};
      if (passed_.contains(ids[i])) {
        names.push_back(ids[i].name);
      } else if (passed_.contains(unremarked) && !own.contains(unremarked)) {
        names.push_back(unremarked.name);
      }
    }
    return names;
  }

 private:
  // The places of the checks that fail after, and because of, a failure that some attempt lacks.
  std::set<size_t> effects_of_chance(const AttemptFailures& one) const {
    std::set<size_t> places;
    bool by_chance = false;
    for (const auto& judged : *one.failures) {
      const bool is_effect = judged.follows || judged.failure->is_effect;
      if (is_effect && by_chance && judged.failure->check) places.insert(judged.failure->position);
      by_chance = by_chance || attempts_with_.at(key_of(judged)) < attempts_;
    }
    return places;
  }

  size_t attempts_ = 0;
  std::set<CheckId> passed_;
  std::map<std::pair<std::string, int>, size_t> attempts_with_;
};

}  // namespace

sys::Strings racy_checks(const std::vector<AttemptFailures>& attempts) {
  if (attempts.size() < 2) return {};
  std::map<std::string, Alike> kinds;
  for (const auto& one : attempts) kinds[one.attempt->gpu_kind].add(one);
  sys::Strings names;
  std::set<std::string_view> seen;
  for (const auto& one : attempts) {
    for (const auto name : kinds.at(one.attempt->gpu_kind).racy_in(one)) {
      if (seen.insert(name).second) names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace judge
