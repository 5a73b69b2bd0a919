#include "judge/retry.h"

#include <set>

#include "judge/signature.h"

namespace judge {
namespace {

using model::Attempt;
using model::CheckId;

// An attempt's checks, by position and by identity.
class Sequence {
 public:
  explicit Sequence(const Attempt& attempt) : checks_(attempt.checks), ids_(identify(checks_)) {
    for (size_t i = 0; i < ids_.size(); ++i) positions_[ids_[i]] = i;
  }

  size_t size() const { return ids_.size(); }
  const CheckId& id(size_t position) const { return ids_[position]; }
  model::Outcome outcome(size_t position) const { return checks_[position].outcome; }
  std::optional<size_t> find(const CheckId& id) const {
    const auto found = positions_.find(id);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

  // Whether the check at `position` is a skip that `earlier` did not have.
  bool is_new_skip(size_t position, const Sequence& earlier) const {
    if (position >= size() || !is_skip(outcome(position))) return false;
    const auto there = earlier.find(id(position));
    return !there || !is_skip(earlier.outcome(*there));
  }

  // Where this attempt goes on after the last check that it shares with the first `count` of `earlier`.
  size_t after_shared(const Sequence& earlier, size_t count) const {
    for (size_t i = std::min(count, earlier.size()); i > 0; --i) {
      if (const auto here = find(earlier.id(i - 1))) return *here + 1;
    }
    return 0;
  }

 private:
  const std::vector<model::Check>& checks_;
  std::vector<CheckId> ids_;
  std::map<CheckId, size_t> positions_;
};

std::string devices_text(const std::set<std::string>& devices) {
  return fmt::format("GPU{} {}", devices.size() == 1 ? "" : "s", fmt::join(devices, " and "));
}

}  // namespace

bool got_past(const Attempt& retry, const Attempt& earlier, const model::Failure& failure) {
  const Sequence now(retry);
  const Sequence before(earlier);
  if (failure.check) {
    if (const auto same = now.find({*failure.check, failure.ordinal})) return !is_skip(now.outcome(*same));
  }
  // Many checks speak only on failure, so silence is fine; a skip in the failure's place is not.
  const size_t place = now.after_shared(before, failure.position);
  if (failure.kind == model::Kind::build) return place >= now.size() || !is_skip(now.outcome(place));
  if (now.is_new_skip(place, before)) return false;
  if (!failure.check) return true;
  // Nor may the retry give up, with a skip, short of checks that the earlier attempt reached.
  const bool gave_up = now.size() > 0 && now.is_new_skip(now.size() - 1, before);
  for (size_t i = failure.position + 1; gave_up && i < before.size(); ++i) {
    if (before.outcome(i) == model::Outcome::pass && !now.find(before.id(i))) return false;
  }
  return true;
}

bool same_failure(const model::Failure& one, const model::Failure& other) {
  if (one.kind != other.kind || one.check != other.check || one.ordinal != other.ordinal) return false;
  return one.check || one.cause == other.cause || signature_of(one) == signature_of(other);
}

bool same_failures(const Attempt& one, const Attempt& other) {
  return std::equal(
      one.failures.begin(), one.failures.end(), other.failures.begin(), other.failures.end(),
      [](const auto& a, const auto& b) { return a.position == b.position && same_failure(a, b); });
}

std::string gpu_finding(const std::vector<const Attempt*>& failed, const Attempt* passed) {
  std::set<std::string> failed_on;
  for (const Attempt* attempt : failed) failed_on.insert(attempt->gpus.begin(), attempt->gpus.end());
  if (failed_on.empty()) return {};
  if (passed == nullptr) {
    if (failed.size() < 2) return {};
    return fmt::format("fails every time on {}{}", devices_text(failed_on),
                       failed.back()->alone ? ", also when alone" : "");
  }
  if (passed->alone) return "passes when alone";
  if (passed->gpus.empty() || failed_on.contains(passed->gpus[0]))
    return "passes when run again on the same GPU";
  return fmt::format("fails only on {}", devices_text(failed_on));
}

std::vector<CheckId> newly_skipped(const Attempt& before, const Attempt& now) {
  if (before.checks == now.checks) return {};
  const Sequence old(before);
  const Sequence current(now);
  const bool tested = tested_something(now);
  std::vector<CheckId> lost;
  size_t place = 0;
  for (size_t i = 0; i < old.size(); ++i) {
    const auto same = current.find(old.id(i));
    if (same) place = *same + 1;
    if (old.outcome(i) != model::Outcome::pass) continue;
    if (same ? is_skip(current.outcome(*same)) : (!tested || current.is_new_skip(place, old))) {
      lost.push_back(old.id(i));
    }
  }
  return lost;
}

}  // namespace judge
