#include "judge/changes.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <string_view>
#include <utility>

#include "judge/reconcile.h"
#include "judge/version.h"
#include "model/subject.h"

namespace judge {
namespace {

using model::Difference;
using model::Outcome;
using model::Scope;

constexpr size_t kMostFacts = 4;
constexpr size_t kLongestValue = 120;
constexpr std::string_view kBranch = "label branch";
constexpr std::string_view kCommit = "label commit";
// Stands for the facts that one of the two runs does not know.
constexpr std::string_view kUnknown = "unknown facts";

// Each cause, with a fact that changes along with it.
constexpr auto kEffects = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"debugger", "debugger build"},
    {"debugger", "debugger files"},
    {"debugger build", "debugger files"},
    {"compiler", "compiler files"},
    {"compiler", "compiler commands"},
    {"compiler commands", "compiler files"},
    {"missing compilers", "compiler files"},
    {"flags", "files that flags name"},
    {"GPU target", "GPU"},
});

// The machine's other facts are worth naming only where nothing that was tested changed.
constexpr auto kWeightyOfTheMachine =
    std::to_array<std::string_view>({"launcher", "GPU", "GPU target", "driver"});

// A RUN that is as good as the whole id.
std::string short_id(const std::string& id) { return id.substr(id.size() - std::min<size_t>(id.size(), 8)); }

std::string debugger_name(const std::string& banner) {
  const std::string version = version_in(banner);
  return version.empty() ? banner : "GDB " + version;
}

bool is_weighty(const Difference& one) {
  return one.scope == Scope::tested || sys::has(kWeightyOfTheMachine, one.what);
}

bool is_known_in_full(const model::Run& run) {
  return is_surveyed(run) && std::ranges::all_of(run.survey, [](const model::Fact& fact) {
           return fact.scope != Scope::tested || fact.doubt.empty();
         });
}

bool is_hash(std::string_view value) {
  return value.size() >= 12 &&
         std::ranges::all_of(value, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

std::string clause_for(Difference one) {
  std::string what = one.what.starts_with("label ") ? one.what.substr(6) : one.what;
  if (!one.toolchain.empty()) what += " of " + one.toolchain;
  if (one.what.starts_with("expectations "))
    return fmt::format("the list of {} changed",
                       sys::replace_all(what, "expectations ", "expectations \"") + "\"");
  if (one.what == kCommit) {
    for (auto* commit : {&one.before, &one.after}) commit->resize(is_hash(*commit) ? 12 : commit->size());
  } else if (one.what == "debugger" && debugger_name(one.before) != debugger_name(one.after)) {
    one = {.before = debugger_name(one.before), .after = debugger_name(one.after)};
  } else if (is_hash(one.before) || is_hash(one.after)) {
    return fmt::format("the {} changed", what);
  }
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  return fmt::format("the {} changed from {} to {}", what, shown(one.before), shown(one.after));
}

std::string sentence_for(const model::SinceGreen& since, bool names_toolchains) {
  std::string where = names_toolchains ? " under " + sys::join(since.toolchains, " and ") : "";
  if (since.run.empty()) return fmt::format("There is no earlier green run{} to compare with.", where);
  sys::Strings clauses;
  bool has_unknown = false;
  bool tested_changed = false;
  for (const Difference& one : since.differences) {
    tested_changed = tested_changed || one.scope == Scope::tested;
    if (one.what == kUnknown) {
      has_unknown = true;
    } else if (one.what != kBranch) {
      clauses.push_back(clause_for(one));
    } else if (!one.before.empty()) {
      where += " on " + one.before;
    }
  }
  if (clauses.size() > kMostFacts) {
    const size_t others = clauses.size() - kMostFacts + 1;
    clauses.resize(kMostFacts - 1);
    clauses.push_back(fmt::format("so did {} other facts", others));
  }
  std::string text = sys::join(clauses, "; ");
  if (!tested_changed) {
    text = fmt::format("nothing that was tested {}{}{}", has_unknown ? "is known to have changed" : "changed",
                       text.empty() ? "" : ", but ", text);
  }
  return fmt::format("Since the last green run{}, {}: {}.{}", where, short_id(since.run), text,
                     since.passed_none ? " That run passed none of the jobs that are red here." : "");
}

struct Balance {
  size_t added = 0;
  size_t broken = 0;
  size_t fixed = 0;
  size_t lost = 0;
  // Checks that failed, and are now skipped or gone.
  size_t dropped = 0;
};

std::map<model::CheckId, Outcome> outcomes_of(const model::Attempt& attempt) {
  std::map<model::CheckId, Outcome> outcomes;
  const auto ids = identify(attempt.checks);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!is_skip(attempt.checks[i].outcome)) outcomes[ids[i]] = attempt.checks[i].outcome;
  }
  return outcomes;
}

void weigh(const model::Attempt& baseline, const model::JobResult& job, Balance& balance) {
  const size_t lost = job.lost_passes + job.removed_passes;
  balance.lost += lost;
  balance.broken += std::ranges::count_if(job.failures, [](const model::JudgedFailure& one) {
    return !one.in_baseline && one.unexpected() && !one.follows;
  });
  if (baseline.failures.empty() && baseline.checks == job.deciding->checks) return;
  const Reconciled pair(baseline, *job.deciding);
  const auto before = outcomes_of(pair.earlier());
  const auto after = outcomes_of(pair.later());
  const auto passes_only_in = [](const auto& one, const auto& other) -> size_t {
    return std::ranges::count_if(one, [&](const auto& check) {
      return check.second == Outcome::pass && !other.contains(check.first);
    });
  };
  const size_t gone = passes_only_in(before, after);
  const size_t renamed = gone - std::min(gone, lost);
  const size_t fresh = passes_only_in(after, before);
  const size_t added = fresh - std::min(fresh, renamed);
  balance.added += added;

  const auto passed_before = [&](const model::CheckId& id) {
    const auto found = before.find(id);
    return found != before.end() && found->second == Outcome::pass;
  };
  balance.lost += std::ranges::count_if(after, [&](const auto& check) {
    return (check.second == Outcome::xfail || check.second == Outcome::kfail) && passed_before(check.first);
  });
  balance.lost += std::ranges::count_if(job.failures, [&](const model::JudgedFailure& one) {
    return !one.unexpected() && one.failure->check &&
           passed_before({*one.failure->check, one.failure->ordinal});
  });

  const bool is_sound = job.failures.empty() && tested_something(*job.deciding) && job.lost_passes == 0;
  const auto skips = [](const model::Attempt& attempt) {
    return std::ranges::count_if(attempt.checks, [](const auto& check) { return is_skip(check.outcome); });
  };
  // Many a check has a name only when it fails, and then lets the file go on to further passes.
  const bool got_further = is_sound && added > 0 && skips(*job.deciding) <= skips(baseline);
  for (const model::Failure& failure : pair.earlier().failures) {
    if (failure.is_effect) continue;
    if (!failure.check) {
      balance.fixed += is_sound ? 1 : 0;
    } else if (const auto now = after.find({*failure.check, failure.ordinal}); now != after.end()) {
      balance.fixed += now->second == Outcome::pass ? 1 : 0;
    } else if (job.failures.empty()) {
      ++(got_further ? balance.fixed : balance.dropped);
    }
  }
}

}  // namespace

model::GoodRun as_good_run(const model::Run& run) {
  return {run.id, debugger_name(run.environment.debugger_version)};
}

std::vector<Difference> without_effects(const std::vector<Difference>& all) {
  std::vector<Difference> kept = all;
  std::erase_if(kept, [&](const Difference& one) {
    return std::ranges::any_of(kEffects, [&](const auto& effect) {
      return effect.second == one.what &&
             std::ranges::find(all, effect.first, &Difference::what) != all.end();
    });
  });
  return kept;
}

Difference shortened(Difference one, size_t limit) {
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(one.before, one.after).in1 - one.before.begin());
  const size_t word = one.before.find_last_of(" /:", shared == 0 ? 0 : shared - 1);
  const bool parts_late = shared > limit / 2 && word != std::string::npos;
  const bool is_long = std::max(one.before.size(), one.after.size()) > limit;
  for (auto* value : {&one.before, &one.after})
    *value =
        is_long && parts_late ? "…" + sys::shorten(value->substr(word), limit) : sys::shorten(*value, limit);
  return one;
}

std::vector<Difference> telling_differences(const model::Run& green, const model::Run& run,
                                            const std::string& toolchain) {
  const auto all = differences(under_toolchain(subject_of(green), toolchain), subject_of(run));
  const bool has_weighty = std::ranges::any_of(all, is_weighty);
  std::vector<Difference> telling;
  for (const Difference& one : without_effects(all)) {
    const bool may_explain = is_weighty(one) || one.what == kCommit || one.what == kBranch ||
                             one.what.starts_with("expectations ") ||
                             (!has_weighty && (one.scope == Scope::machine || one.what == "host"));
    if (!may_explain) continue;
    telling.push_back(shortened(one, kLongestValue));
  }
  std::ranges::stable_sort(
      telling, {}, [](const Difference& one) { return std::pair(one.what != kCommit, !is_weighty(one)); });
  if (!is_known_in_full(green) || !is_known_in_full(run))
    telling.push_back({.what = std::string(kUnknown), .scope = Scope::context});
  return telling;
}

sys::Strings changes_since_green(const model::Run& run, const model::Judgement& judgement) {
  sys::Strings sentences;
  // Other lists or another policy may judge a run green that was red.
  if (judgement.verdict == model::Verdict::pass) return sentences;
  for (const auto& since : run.since_green)
    sentences.push_back(sentence_for(since, since.toolchains.size() < judgement.toolchains.size()));
  return sentences;
}

std::string against_baseline(const model::Run& run, const model::Judgement& judgement) {
  if (run.baseline_id.empty()) return {};
  std::map<model::JobKey, const model::Attempt*> baseline;
  for (const auto& attempt : run.baseline) baseline[attempt.job] = &attempt;
  Balance balance;
  const model::Attempt none;
  for (const auto& job : judgement.jobs) {
    const auto before = baseline.find(job.key());
    const model::Attempt& earlier = before == baseline.end() ? none : *before->second;
    if (job.deciding == nullptr) {
      balance.lost += tally(earlier.checks)[Outcome::pass];
    } else {
      weigh(earlier, job, balance);
    }
  }
  const auto number = [](size_t count, std::string_view noun) {
    return count == 0 ? fmt::format("no {}", noun) : sys::count_of(count, noun);
  };
  const std::string opening =
      fmt::format("Against the baseline {}, this run added", short_id(run.baseline_id));
  const std::string dropped = balance.dropped == 0 ? ""
                                                   : fmt::format(" It skips or lacks {} that failed there.",
                                                                 sys::count_of(balance.dropped, "check"));
  if (balance.added + balance.broken + balance.fixed + balance.lost == 0)
    return opening + ", fixed and lost nothing." + dropped;
  return fmt::format("{} {} and {}, fixed {}, and lost {}.{}", opening,
                     number(balance.added, "passing check"), number(balance.broken, "failure"),
                     number(balance.fixed, "failure"), number(balance.lost, "passing check"), dropped);
}

}  // namespace judge
