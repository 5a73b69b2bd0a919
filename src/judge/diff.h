#pragma once

#include "model/judgement.h"

// What differs between two runs, check by check; docs/guides/diff.md has the rules.
namespace judge {

// `changed` is any other move between outcomes, such as PASS to KFAIL.
enum class Change { broken, newly_skipped, added, fixed, vanished, changed };
constexpr auto names_of(Change /*tag*/) {
  return std::array{"broken", "newly-skipped", "new", "fixed", "vanished", "changed"};
}

struct Difference {
  Change change = Change::changed;
  // As the second run names it, if it has the job.
  model::JobKey job;
  // A Tcl error or an unfinished file has no check.
  std::optional<std::string> check;
  int ordinal = 0;
  // Empty on the side that lacks the check.
  std::optional<model::Outcome> before;
  std::optional<model::Outcome> after;
  // The second run's failure; for what is fixed or has vanished, the first run's.
  std::optional<model::Kind> kind;
  std::string cause;
  // Set where the check fails on both sides, each in its own way.
  std::optional<model::Kind> kind_before;
  // A failure or a lost pass that no expectation of the second run covers.
  bool regression = false;
};

// A job of which the second run does not say enough.
struct Gap {
  model::JobKey job;
  std::string reason;
};

struct Diff {
  // By job, then in the order of the checks.
  std::vector<Difference> differences;
  model::Tally<Change> counts;
  int regressions = 0;
  // Jobs that both sides have.
  int compared_jobs = 0;
  std::vector<Gap> gaps;
  // Why the second run may lack results that its plan does not show, as a cut-off .sum does.
  std::string doubt;
};

// A run, or only one toolchain of it.
struct Side {
  const model::JudgedRun* judged = nullptr;
  std::string toolchain;
};

// `shared` leaves out the jobs that only one side has.
enum class Extent { all, shared };

// Jobs pair up by file, toolchain and board. Where each side has only one toolchain, or only one board, its
// name does not matter; and an import with one toolchain that the other side lacks stands for each of those.
Diff diff(const Side& before, const Side& after, Extent extent = Extent::all);

// `fail` with a regression; else `incomplete` with a gap, a doubt, or no job in common.
model::Verdict verdict_of(const Diff& diff);

}  // namespace judge
