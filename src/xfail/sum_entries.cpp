#include "xfail/sum_entries.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>
#include <utility>

#include "dejagnu/reading.h"
#include "dejagnu/sum_file.h"
#include "dejagnu/sum_run.h"
#include "judge/patterns.h"
#include "xfail/line_entry.h"

namespace xfail {
namespace {

using model::Expectation;
using model::Failure;
using model::Kind;

// Sorting hides which failures came before a death, and which ERROR is the text of a Tcl error.
void allow_any_order(const model::Attempt& attempt, const Failure& failure, Expectation& entry) {
  if (failure.check && failure.cause == dejagnu::kDebuggerGone) {
    const bool timed_out = dejagnu::says_timeout(attempt.checks[failure.position].name);
    entry.kinds = {timed_out ? Kind::timeout : Kind::wrong, Kind::crash};
  } else if (failure.kind == Kind::error) {
    entry.cause += "|" + judge::pattern_for(failure.cause.starts_with(model::kTclError)
                                                ? failure.cause.substr(model::kTclError.size())
                                                : std::string(model::kTclError) + failure.cause);
  }
}

void add_failures(const model::Attempt& attempt, Entries& entries) {
  const bool sorted = attempt.account == model::Account::sorted_sum;
  const bool crashed = std::ranges::count(attempt.failures, Kind::crash, &Failure::kind) > 0;
  for (const Failure& failure : attempt.failures) {
    Expectation& entry = entries.emplace_back(
        entry_for_failure(failure, attempt.job.file == dejagnu::kUnnamedFile ? "*" : attempt.job.file));
    if (sorted) allow_any_order(attempt, failure, entry);
    if (sorted && crashed) allow_crash(entry);
    if (attempt.account != model::Account::runner) allow_failed_build(entry);
  }
}

}  // namespace

std::optional<Entries> entries_of_sum(std::string_view text) {
  static const RE2 made_a_manifest(R"((?m)^(@|[^:|\n]*\|\s*[A-Z]+:))", RE2::Latin1);
  if (!sys::contains(text, " Summary ===") || RE2::PartialMatch({text.data(), text.size()}, made_a_manifest))
    return std::nullopt;
  const auto sum = dejagnu::read_sum(std::string(text), "", "");
  if (!sum || !sum->run.gaps.empty()) return std::nullopt;
  Entries entries;
  for (const model::Attempt& attempt : sum->run.attempts) add_failures(attempt, entries);
  return entries.empty() ? std::nullopt : std::optional(std::move(entries));
}

}  // namespace xfail
