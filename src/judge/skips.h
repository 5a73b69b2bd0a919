#pragma once

#include "judge/matcher.h"
#include "model/judgement.h"

// A tool that fails makes a test skip just as a missing feature does, so a skip needs a second witness.
namespace judge {

// The end of the one warning that is the runner's, and not the test's.
inline constexpr std::string_view kSurvivors = " of its processes could not be killed";

// What the attempt declined to test: its skips and the probes that did not build, sorted, and without
// addresses and process ids. A warning counts too, since a file may give up with nothing else.
sys::Strings skips_in(const model::Attempt& attempt);
// A short hash of those and of how many checks passed, for the history; empty if it skipped nothing.
std::string skips_of(const model::Attempt& attempt);

// The entries say of each of its UNSUPPORTED and UNTESTED checks, if it has any, that it may be skipped.
bool has_only_declared_skips(const model::Attempt& attempt, const Matcher& matcher,
                             const Matcher::Entries& entries);

// There are jobs, and each was skipped as an entry says that it may be.
bool all_skipped_as_declared(const model::JobResults& jobs);

// It skipped something or asked a probe in this run, so it stands only if the tools still work at the end.
bool took_a_tools_word(const model::JobResult& job);

}  // namespace judge
