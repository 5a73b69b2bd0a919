#include "dejagnu/builds.h"

namespace dejagnu {

using model::Outcome;

// The next round of a loop over variants often has the same target too. Trying flags until some work is the
// one loop that is quiet, keeps its sources, names no variant, and ends with its first success.
bool Builds::is_second_try(const Compile& failed, const Compile& next) {
  if (failed.target != next.target || failed.prefix != next.prefix || tested_ > failed.position) return false;
  return failed.path != next.path ||
         (failed.quiet && failed.sources == next.sources && !sites_[failed.site].built);
}

void Builds::add(Compile compile) {
  compile.position = results_;
  const bool failed = !compile.output.empty();
  // The suite prints a complaint before the call returns.
  while (failed && !compile.site.empty() && !broken_.empty() && broken_.back().compile.site.empty() &&
         !broken_.back().answer) {
    compile.log_offset = broken_.back().compile.log_offset;
    compile.quiet = false;
    broken_.pop_back();
  }
  if (!compile.site.empty()) {
    for (auto one = broken_.rbegin(); one != broken_.rend() && one->compile.position >= tested_; ++one)
      one->repaired = one->repaired || is_second_try(one->compile, compile);
    Site& site = sites_[compile.site];
    ++site.calls;
    site.built = site.built || !failed;
  }
  if (failed) broken_.push_back({std::move(compile)});
}

std::optional<Compile> Builds::answer(Outcome outcome, std::string_view name) {
  ++results_;
  if (is_tested(outcome)) tested_ = results_;
  std::optional<Compile> repeated;
  if (is_failing(outcome) && !broken_.empty() && !broken_.back().answer && !broken_.back().repaired &&
      (!broken_.back().compile.quiet || sys::contains(sys::lower(name), "compil"))) {
    repeated = std::move(broken_.back().compile);
    broken_.pop_back();
  }
  for (auto one = broken_.rbegin(); one != broken_.rend() && !one->answer; ++one) one->answer = outcome;
  return repeated;
}

bool Builds::cost_checks(const Broken& broken) const {
  const Compile& compile = broken.compile;
  if (broken.answer == Outcome::untested) return true;
  if (broken.repaired || broken.answer == Outcome::xfail || broken.answer == Outcome::kfail) return false;
  if (!compile.quiet) return true;
  if (broken.answer == Outcome::unsupported) return false;
  return tested_ <= compile.position || sites_.at(compile.site).calls > 1;
}

Builds::Failed Builds::finish() const {
  Failed failed;
  for (const Broken& broken : broken_)
    (cost_checks(broken) ? failed.builds : failed.probes).push_back(broken.compile);
  return failed;
}

}  // namespace dejagnu
