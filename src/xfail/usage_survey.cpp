#include "xfail/usage_survey.h"

#include "judge/matcher.h"

namespace xfail {
namespace {

using model::Attempt;
using model::Expect;
using model::Expectation;

size_t index_in(const model::Run& run, const Expectation* entry) {
  return static_cast<size_t>(entry - run.expectations[0].entries.data());
}

// The names of the checks by which the attempt bears the entry out; a failure with no check gives "".
sys::Strings matches_of(const judge::Matcher& matcher, const Expectation& entry, const Attempt& attempt) {
  sys::Strings names;
  for (const auto& failure : attempt.failures) {
    if (matcher.covering({&entry}, failure) != nullptr) names.push_back(failure.check.value_or(""));
  }
  const bool skips =
      std::ranges::any_of(attempt.checks, [](const model::Check& check) { return is_skip(check.outcome); });
  if (entry.expect == Expect::unsupported && (skips || !tested_something(attempt))) {
    names.emplace_back();
    for (const auto& check : entry.checks) names.emplace_back(model::bare_name(check));
  }
  return names;
}

bool could_have_matched(const judge::Matcher& matcher, const Expectation& entry, const Attempt& attempt) {
  if (!attempt.complete || !tested_something(attempt)) return false;
  // An entry for some checks of many files says nothing about a file that lacks them.
  return !judge::is_glob(entry.file) || std::ranges::any_of(attempt.checks, [&](const model::Check& check) {
    return matcher.names(entry, model::bare_name(check.name));
  });
}

}  // namespace

UsageSurvey::UsageSurvey(model::ExpectationList list, int runs)
    : list_(std::move(list)), runs_(runs), uses_(list_.entries.size()) {}

sys::Strings UsageSurvey::unused_checks(size_t index) const {
  sys::Strings checks = list_.entries[index].checks;
  std::erase_if(checks, [&](const std::string& check) {
    return uses_[index].failed_checks.contains(std::string(model::bare_name(check)));
  });
  return checks;
}

// A file that is kept out never shows whether it still needs to be.
bool UsageSurvey::is_open(size_t index) const {
  const Use& use = uses_[index];
  return list_.entries[index].expect != Expect::skip && use.runs < runs_ &&
         !(use.matched && unused_checks(index).empty());
}

bool UsageSurvey::wants(model::Run header) const {
  header.expectations = {list_};
  const judge::Matcher matcher(header);
  return std::ranges::any_of(header.plan, [&](const model::Job& job) {
    const auto entries = matcher.applying_to(job.key);
    return std::ranges::any_of(entries,
                               [&](const Expectation* entry) { return is_open(index_in(header, entry)); });
  });
}

void UsageSurvey::see(model::Run run) {
  run.expectations = {list_};
  const judge::Matcher matcher(run);
  std::set<size_t> applied;
  for (const Attempt& attempt : run.attempts) {
    if (attempt.standing != model::Standing::counts || !attempt.reused_from.empty()) continue;
    for (const Expectation* entry : matcher.applying_to(attempt.job)) {
      const size_t index = index_in(run, entry);
      if (entry->expect == Expect::skip || uses_[index].runs >= runs_) continue;
      const sys::Strings names = matches_of(matcher, *entry, attempt);
      uses_[index].matched = uses_[index].matched || !names.empty();
      uses_[index].failed_checks.insert(names.begin(), names.end());
      if (could_have_matched(matcher, *entry, attempt)) applied.insert(index);
    }
  }
  for (const size_t index : applied) ++uses_[index].runs;
}

size_t UsageSurvey::undecided() const {
  size_t count = 0;
  for (size_t index = 0; index < uses_.size(); ++index) count += is_open(index) ? 1 : 0;
  return count;
}

std::vector<UnusedEntry> UsageSurvey::unused() const {
  std::vector<UnusedEntry> found;
  for (size_t index = 0; index < uses_.size(); ++index) {
    if (uses_[index].runs < runs_) continue;
    if (!uses_[index].matched) {
      found.push_back({list_.entries[index]});
    } else if (sys::Strings checks = unused_checks(index); !checks.empty()) {
      found.push_back({list_.entries[index], std::move(checks)});
    }
  }
  return found;
}

}  // namespace xfail
