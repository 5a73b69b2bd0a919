#pragma once

#include "model/run.h"

namespace model {

// What a run tested, and where. Whatever asks whether two runs are alike asks this.
struct Subject {
  // Causes come before their effects.
  Facts facts;
  // Beginnings of names, such as "label ". A fact that begins so and is not here is none, and not unknown.
  sys::Strings complete_families;
};

// The fact that covers the text of every test file. Each survey has it.
inline constexpr const char* kTestFiles = "test files";

// The facts in the run's own fields, which runs of every release have, and those of its survey.
Subject subject_of(const Run& run);
bool is_surveyed(const Run& run);

// Without the facts of other toolchains.
Subject under_toolchain(Subject subject, const std::string& toolchain);

// The facts of this scope, or a narrower one, that differ. A fact that one side lacks, or that only one side
// could see, is unknown and not different.
std::vector<Difference> differences(const Subject& before, const Subject& after,
                                    Scope widest = Scope::context);

// Equal for two subjects only if they have the same facts up to this scope. Nothing if one is in doubt.
std::optional<std::string> digest_of(const Subject& subject, Scope widest);

// Variables that name places or devices belong to the machine, since the files there are facts of their own.
Scope scope_of_variable(const std::string& name);

// "compiler gcc".
std::string label_of(const Fact& fact);
std::string label_of(const Difference& difference);
// "flags (-O2, not none)".
std::string describe(const Difference& difference);

}  // namespace model
