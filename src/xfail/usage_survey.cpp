#include "xfail/usage_survey.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "judge/matcher.h"

namespace xfail {
namespace {

using judge::Matcher;
using model::Attempt;
using model::Expect;
using model::Expectation;

size_t index_in(const model::Run& run, const Expectation* entry) {
  return static_cast<size_t>(entry - run.expectations[0].entries.data());
}

bool skipped_something(const Attempt& attempt) {
  return !tested_something(attempt) || std::ranges::any_of(attempt.checks, [](const model::Check& check) {
    return is_skip(check.outcome);
  });
}

// What the attempts of one run show of the entries that apply to them.
struct Sightings {
  void add(const Matcher& matcher, const Matcher::Entries& groups, const Attempt& attempt) {
    if (skipped_something(attempt)) skipped.insert(groups.begin(), groups.end());
    if (!attempt.complete || !tested_something(attempt)) return;
    tested.insert(groups.begin(), groups.end());
    for (const auto& check : attempt.checks) {
      for (const auto* entry : matcher.naming(groups, model::bare_name(check.name))) named.insert(entry);
    }
  }

  // An entry for some checks of many files says nothing about a file that lacks them.
  std::set<const Expectation*> could_have_matched() const {
    std::set<const Expectation*> entries = named;
    for (const auto* group : tested) {
      for (const auto* entry : group->entries) {
        if (!judge::is_glob(entry->file) || judge::is_for_whole_file(*entry)) entries.insert(entry);
      }
    }
    return entries;
  }

  std::set<const Matcher::Group*> skipped;
  std::set<const Matcher::Group*> tested;
  std::set<const Expectation*> named;
};

}  // namespace

UsageSurvey::UsageSurvey(model::ExpectationList list, int runs)
    : list_(std::move(list)), runs_(runs), uses_(list_.entries.size()) {}

void UsageSurvey::note_match(size_t index, const std::optional<std::string>& check) {
  Use& use = uses_[index];
  if (use.runs >= runs_) return;
  if (!use.quiet_runs) use.quiet_runs = use.runs;
  if (!check) return;
  for (const auto& name : judge::spellings_of(*check))
    use.quiet_checks.try_emplace(judge::check_key(name), use.runs);
}

sys::Strings UsageSurvey::unused_checks(size_t index) const {
  sys::Strings checks = list_.entries[index].checks;
  std::erase_if(checks, [&](const std::string& check) {
    return uses_[index].quiet_checks.contains(judge::check_key(check));
  });
  return checks;
}

// A file that is kept out never shows whether it still needs to be.
bool UsageSurvey::is_open(size_t index) const {
  const Use& use = uses_[index];
  return list_.entries[index].expect != Expect::skip && use.runs < runs_ &&
         !(use.quiet_runs && unused_checks(index).empty());
}

bool UsageSurvey::wants(model::Run header) const {
  header.expectations.assign(1, {});
  for (size_t index = 0; index < uses_.size(); ++index) {
    if (is_open(index)) header.expectations[0].entries.push_back(list_.entries[index]);
  }
  const Matcher matcher(header);
  return std::ranges::any_of(header.plan,
                             [&](const model::Job& job) { return !matcher.applying_to(job.key).empty(); });
}

void UsageSurvey::see(model::Run run) {
  run.expectations = {list_};
  const Matcher matcher(run);
  Sightings sightings;
  for (const Attempt& attempt : run.attempts) {
    if (attempt.standing != model::Standing::counts || !attempt.reused_from.empty()) continue;
    const auto groups = matcher.applying_to(attempt.job);
    if (groups.empty()) continue;
    sightings.add(matcher, groups, attempt);
    for (const auto& failure : attempt.failures) {
      for (const auto* entry : matcher.all_covering(groups, failure))
        note_match(index_in(run, entry), failure.check);
    }
  }
  for (const auto* group : sightings.skipped) {
    for (const auto* entry : group->entries) {
      if (entry->expect != Expect::unsupported) continue;
      note_match(index_in(run, entry), std::nullopt);
      for (const auto& check : entry->checks) note_match(index_in(run, entry), check);
    }
  }
  for (const auto* entry : sightings.could_have_matched()) {
    Use& use = uses_[index_in(run, entry)];
    if (entry->expect != Expect::skip && use.runs < runs_) ++use.runs;
  }
}

size_t UsageSurvey::undecided() const {
  size_t count = 0;
  for (size_t index = 0; index < uses_.size(); ++index) count += is_open(index) ? 1 : 0;
  return count;
}

std::vector<EntryPart> UsageSurvey::unused() const {
  std::vector<EntryPart> found;
  for (size_t index = 0; index < uses_.size(); ++index) {
    if (uses_[index].runs < runs_) continue;
    if (!uses_[index].quiet_runs) {
      found.push_back({list_.entries[index]});
    } else if (sys::Strings checks = unused_checks(index); !checks.empty()) {
      found.push_back({list_.entries[index], std::move(checks)});
    }
  }
  return found;
}

std::vector<Waiting> UsageSurvey::waiting() const {
  std::vector<Waiting> found;
  for (size_t index = 0; index < uses_.size(); ++index) {
    const Expectation& entry = list_.entries[index];
    const Use& use = uses_[index];
    if (entry.expect == Expect::skip) continue;
    const int quiet = use.quiet_runs.value_or(use.runs);
    if (quiet < runs_ && (quiet > 0 || !use.quiet_runs)) found.push_back({{entry}, quiet});
    std::map<int, sys::Strings> quieter;
    for (const auto& check : entry.checks) {
      const auto matched = use.quiet_checks.find(judge::check_key(check));
      const int runs = matched == use.quiet_checks.end() ? use.runs : matched->second;
      if (runs > quiet && runs < runs_) quieter[runs].push_back(check);
    }
    for (auto& [runs, checks] : quieter) found.push_back({{entry, std::move(checks)}, runs});
  }
  std::ranges::stable_sort(found, std::greater(), &Waiting::quiet_runs);
  return found;
}

}  // namespace xfail
