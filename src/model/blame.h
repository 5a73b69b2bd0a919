#pragma once

#include "model/attempt.h"

namespace model {

// The first six are parts of what was tested.
enum class Culprit { debugger, compiler, runtime, suite, flags, environment, flaky, machine, unknown };
constexpr auto names_of(Culprit /*tag*/) {
  return std::array{"debugger",    "compiler", "runtime", "suite",  "flags",
                    "environment", "flaky",    "machine", "unknown"};
}

// The tries of one job in one mix of the good run's parts and the bad run's.
struct Trial {
  JobKey job;
  // The parts that were the bad run's.
  sys::Strings new_parts;
  // Those that had the failure, those that got past it, and those that did neither.
  int failed = 0;
  int passed = 0;
  int unclear = 0;
  // Why the first unclear one was so.
  std::string remark;

  bool operator==(const Trial&) const = default;
};

// What experiments found to be at fault for some failed jobs with one signature.
struct Blame {
  std::string signature;
  std::vector<JobKey> jobs;
  // Several, if only their combination fails.
  std::vector<Culprit> blamed;
  // Which libraries, if the runtime is among them.
  sys::Strings libraries;
  // The answer as a sentence.
  std::string finding;
  std::string good_run;
  // A command for `git bisect`, for each part that has one.
  sys::Strings bisect;
  std::vector<Trial> trials;

  bool operator==(const Blame&) const = default;
};

}  // namespace model
