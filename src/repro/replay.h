#pragma once

#include <span>

#include "dejagnu/record.h"
#include "sys/error.h"

namespace repro {

// How to bring a debugger to where a test had it.
struct Replay {
  // The directory that the attempt worked in, which the commands name.
  fs::path scratch;
  // The command line, as a Tcl list; empty if there is no debugger to replay.
  std::string debugger;
  // What was sent, each at most one line, with its line feed.
  sys::Strings inputs;
  // The places of those that answered a question of the debugger's.
  std::vector<size_t> answers;
  // The command that failed, which is not among the inputs; empty if the check sent none.
  std::string failing;
  // From the first command that names a process, port or terminal of the test's. These are gone, or someone
  // else's by now, so the replay stops there.
  sys::Strings withheld;
};

// Where in the records to stop: at a result, at an error before that result, or at their end.
enum class ReplayEnd { check, error, file };

// `position` is how many checks came before the place.
Replay plan_replay(std::span<const dejagnu::Record> records, int position, ReplayEnd end);

// What harness/dejagnu/replay.exp reads.
std::string encode_replay(const Replay& replay, const sys::Strings& launcher);

}  // namespace repro
