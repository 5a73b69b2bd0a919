#include "judge/entry_maker.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "judge/masks.h"
#include "judge/patterns.h"

namespace judge {
namespace {

using model::Attempt;
using model::Expectation;
using model::Failure;
using model::Kind;

// One failure, as the attempts of a job can have it in common.
struct FailureKey {
  Kind kind = Kind::wrong;
  std::string cause;
  std::optional<std::string> check;
  // In place of the check, if its name is another in each run.
  std::string pattern;

  auto operator<=>(const FailureKey&) const = default;
};

// The suite's own directories have placeholders, which stay.
bool has_changing_part(std::string_view name) {
  return std::ranges::any_of(changing_parts(name), [](const ChangingPart& part) {
    return !part.is_directory() || part.text.starts_with('/');
  });
}

// The failures of one job that are to be expected.
class Chosen {
 public:
  explicit Chosen(std::vector<const Attempt*> attempts) : attempts_(std::move(attempts)) {
    for (const Attempt* attempt : attempts_) {
      all_complete_ = all_complete_ && attempt->complete;
      for (const auto& check : attempt->checks) {
        Name& name = names_[model::bare_name(check.name)];
        name.attempts.insert(attempt);
        if (check.outcome == model::Outcome::pass) name.passed_in.insert(attempt);
      }
    }
  }

  void add(const Attempt* attempt, const Failure& failure) {
    failures_.emplace_back(attempt, &failure);
    if (needs_cause(attempt, failure))
      wordings_[pattern_for(failure.cause)][pattern_for(failure.cause, Numbers::incidental)].insert(attempt);
  }

  std::vector<Expectation> entries(const Expectation& base) const {
    Seen seen;
    for (const auto& [attempt, failure] : failures_)
      seen[{failure->kind, cause_of(attempt, *failure), failure->check}].insert(attempt);
    join_changing_names(seen, is_compared() ? Numbers::all : Numbers::incidental);
    join_changing_names(seen, Numbers::long_only);

    std::map<std::pair<FailureKey, model::Expect>, sys::Strings> groups;
    for (const auto& [key, attempts] : seen) {
      const auto expect = attempts.size() == attempts_.size() ? model::Expect::fail : model::Expect::flaky;
      FailureKey group = key;
      // A failure with no check needs an entry with none, so the two sorts stay apart.
      if (group.check) group.check = "";
      auto& checks = groups[{group, expect}];
      if (key.check) checks.push_back(*key.check);
    }
    std::vector<Expectation> entries;
    for (const auto& [group, checks] : groups) {
      Expectation& entry = entries.emplace_back(base);
      entry.checks = checks;
      entry.pattern = group.first.pattern;
      entry.kinds = {group.first.kind};
      entry.cause = group.first.cause;
      entry.expect = group.second;
    }
    return entries;
  }

 private:
  using Attempts = std::set<const Attempt*>;
  using Seen = std::map<FailureKey, Attempts>;

  struct Name {
    Attempts attempts;
    Attempts passed_in;
  };

  const Name& name_of(std::string_view check) const {
    static const Name unknown;
    const auto found = names_.find(check);
    return found == names_.end() ? unknown : found->second;
  }

  // A wrong reply often holds values that change, so it counts only where the name is also that of a check
  // which passed. Every timeout has the same cause. Without its log, an internal error has only a stand-in.
  bool needs_cause(const Attempt* attempt, const Failure& failure) const {
    if (!failure.check) return true;
    if (failure.kind == Kind::wrong)
      return !failure.cause.empty() && name_of(*failure.check).passed_in.contains(attempt);
    return failure.kind != Kind::timeout && failure.cause != "GDB internal error";
  }

  // A short number may be any other once the attempts have shown that it changes.
  std::string cause_of(const Attempt* attempt, const Failure& failure) const {
    if (!needs_cause(attempt, failure)) return {};
    std::string loose = pattern_for(failure.cause);
    const auto& wordings = wordings_.at(loose);
    const bool changes = std::ranges::any_of(
        wordings, [&](const auto& wording) { return wording.second != wordings.begin()->second; });
    return changes ? loose : pattern_for(failure.cause, Numbers::incidental);
  }

  bool matches_any(const std::string& pattern, const std::function<bool(const Name&)>& counts) const {
    const RE2 expression(pattern, RE2::Latin1);
    // So that a job with many failures does not cost the square of its checks.
    std::string first;
    std::string last;
    const bool is_bounded = expression.PossibleMatchRange(&first, &last, static_cast<int>(pattern.size()));
    return std::any_of(is_bounded ? names_.lower_bound(first) : names_.begin(),
                       is_bounded ? names_.upper_bound(last) : names_.end(), [&](const auto& name) {
                         return counts(name.second) && RE2::PartialMatch(std::string(name.first), expression);
                       });
  }

  bool is_compared() const { return attempts_.size() > 1 && all_complete_; }

  // A name with a process id or an address in it would never be seen again.
  void join_changing_names(Seen& seen, Numbers numbers) const {
    std::map<FailureKey, std::vector<FailureKey>> alike;
    for (const auto& [key, attempts] : seen) {
      if (!key.check || name_of(*key.check).attempts.size() > 1) continue;
      if (!is_compared() && !has_changing_part(*key.check)) continue;
      std::string pattern = pattern_for(*key.check, numbers);
      if (pattern != "^" + literal_pattern(*key.check) + "$")
        alike[{key.kind, key.cause, std::nullopt, std::move(pattern)}].push_back(key);
    }
    for (const auto& [general, keys] : alike) {
      Attempts attempts;
      for (const auto& key : keys) attempts.insert(seen[key].begin(), seen[key].end());
      const bool is_shown = is_compared() && attempts.size() == attempts_.size();
      if (!is_shown && !has_changing_part(*keys[0].check)) continue;
      // The pattern must not reach a check that passed, unless the attempts show that no name tells it apart.
      const auto is_another = [&](const Name& name) {
        return is_shown
                   ? name.attempts.size() > 1 && !name.passed_in.empty()
                   : std::ranges::any_of(attempts, [&](auto* one) { return name.passed_in.contains(one); });
      };
      if (matches_any(general.pattern, is_another)) continue;
      for (const auto& key : keys) seen.erase(key);
      seen[general] = attempts;
    }
  }

  std::vector<const Attempt*> attempts_;
  bool all_complete_ = true;
  std::map<std::string_view, Name> names_;
  std::vector<std::pair<const Attempt*, const Failure*>> failures_;
  // The attempts that had a cause, by its pattern with any numbers and then by its narrow one.
  std::map<std::string, std::map<std::string, Attempts>> wordings_;
};

}  // namespace

EntryMaker::EntryMaker(const model::Run& run) : run_(run), judge_(run) {
  for (const auto& job : run.plan) {
    if (job.key.board != "unix") on_other_boards_.insert(job.key.file);
  }
}

std::vector<Expectation> EntryMaker::entries_for(const model::JobResult& job, const Wanted& wanted) const {
  const auto attempts = counting(job.attempts);
  Chosen chosen(attempts);
  for (const Attempt* attempt : attempts) {
    bool root_taken = false;
    for (const auto& judged : judge_.judge(*job.job, {attempt}).failures) {
      if (!judged.unexpected()) continue;
      const bool taken = (judged.follows && root_taken) || wanted(judged);
      const Kind kind = judged.failure->kind;
      if (!judged.follows && kind != Kind::build && kind != Kind::sanitizer) root_taken = taken;
      if (taken) chosen.add(attempt, *judged.failure);
    }
  }
  const std::string& file = job.key().file;
  return chosen.entries(
      {.file = is_glob(file) ? literal_glob(file) : file, .when = circumstances_of(*job.job)});
}

// The toolchain always; the rest of the configuration where it is not the usual one.
model::When EntryMaker::circumstances_of(const model::Job& job) const {
  const auto here = configuration_of(run_, job.key);
  // A plain .sum may not say what compiled its programs.
  const bool is_unknown = run_.origin == model::Origin::import && here.toolchain == "unknown";
  return {.toolchain = is_unknown ? "" : literal_glob(here.toolchain),
          .board = on_other_boards_.contains(job.key.file) ? literal_glob(here.board) : "",
          .flags = literal_glob(here.flags),
          .check_type = run_.settings.check_type == model::CheckType::check ? "" : here.check_type,
          .gpu = job.gpu == model::GpuNeed::none ? "" : literal_glob(here.gpu)};
}

}  // namespace judge
