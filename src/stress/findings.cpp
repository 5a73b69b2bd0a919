#include "stress/findings.h"

#include <set>

#include "judge/job_judge.h"
#include "judge/masks.h"
#include "judge/signature.h"

namespace stress {
namespace {

// A name without what differs between runs, and its place among those of that name.
using Id = std::pair<std::string, int>;

struct Sight {
  const model::Check* check = nullptr;
  const model::Failure* failure = nullptr;
  bool follows = false;
};

struct SeenTry {
  Try source;
  std::map<Id, Sight> sights;
};

SeenTry seen_in(const Try& one, std::vector<Id>& order, std::set<Id>& known) {
  const model::Attempt& attempt = *one.attempt;
  SeenTry seen{one};
  std::map<std::string, int> ordinals;
  const auto add = [&](const std::string& name) -> Sight& {
    const Id id{name, ordinals[name]++};
    if (known.insert(id).second) order.push_back(id);
    return seen.sights[id];
  };
  std::vector<Sight*> by_position;
  for (const auto& check : attempt.checks) {
    by_position.push_back(&add(judge::masked(model::bare_name(check.name))));
    by_position.back()->check = &check;
  }
  const model::Run unexcused;
  const model::Job job{attempt.job};
  for (const auto& judged : judge::JobJudge(unexcused).judge(job, {&attempt}).failures) {
    const model::Failure& failure = *judged.failure;
    Sight& sight = failure.check ? *by_position.at(failure.position) : add(judge::identity_of(failure));
    sight = {sight.check, &failure, judged.follows};
  }
  return seen;
}

Mode telling_mode(const std::map<Mode, trends::Rate>& rates) {
  auto best = std::ranges::find_if(rates, [](const auto& one) { return one.second.failures > 0; });
  for (auto other = best; other != rates.end(); ++other) {
    if (other->second.interval().low > best->second.value()) best = other;
  }
  return best->first;
}

std::optional<Finding> finding_for(const Id& id, const std::vector<SeenTry>& tries) {
  // A test may leave a check out in some mode. And after a failure, it may not get to it.
  std::set<Mode> modes_with_it;
  const model::Check* best = nullptr;
  for (const SeenTry& one : tries) {
    const auto sight = one.sights.find(id);
    if (sight == one.sights.end() || sight->second.check == nullptr || sight->second.failure != nullptr)
      continue;
    if (one.source.attempt->failures.empty()) modes_with_it.insert(one.source.mode);
    if (best == nullptr || sight->second.check->outcome < best->outcome) best = sight->second.check;
  }
  Finding finding{.job = tries[0].source.attempt->job, .check = id.first};
  std::map<Mode, std::pair<Try, Sight>> bad;
  for (const SeenTry& one : tries) {
    const auto found = one.sights.find(id);
    const Sight sight = found == one.sights.end() ? Sight() : found->second;
    const bool is_absent = found == one.sights.end();
    const bool is_clean = one.source.attempt->failures.empty();
    if (sight.follows || (is_absent && !is_clean)) continue;
    const bool is_bad = sight.failure != nullptr || (is_absent ? modes_with_it.contains(one.source.mode)
                                                               : sight.check->outcome != best->outcome);
    trends::Rate& rate = finding.rates[one.source.mode];
    rate = {rate.failures + (is_bad ? 1 : 0), rate.tries + 1};
    if (is_bad && bad[one.source.mode].second.failure == nullptr) bad[one.source.mode] = {one.source, sight};
    if (!is_bad && (finding.good.attempt == nullptr || (is_clean && !finding.good.attempt->failures.empty())))
      finding.good = one.source;
  }
  if (bad.empty()) return std::nullopt;
  finding.mode = telling_mode(finding.rates);
  const auto& [source, sight] = bad.at(finding.mode);
  finding.bad = source;
  finding.failure = sight.failure;
  if (sight.check != nullptr) finding.bad_check = *sight.check;
  if (best != nullptr) finding.good_check = *best;
  if (const model::Check* named = sight.check != nullptr ? sight.check : best)
    finding.check = model::bare_name(named->name);
  return finding;
}

}  // namespace

std::vector<Finding> findings_in(const std::vector<Try>& tries) {
  std::vector<Id> order;
  std::set<Id> known;
  std::vector<SeenTry> seen;
  seen.reserve(tries.size());
  for (const Try& one : tries) seen.push_back(seen_in(one, order, known));
  std::vector<Finding> findings;
  for (const Id& id : order) {
    if (auto finding = finding_for(id, seen)) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace stress
