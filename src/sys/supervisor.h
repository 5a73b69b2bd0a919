#pragma once

#include <array>

// What sys::Process and the supervisor program agree on.
//
//   dejaroc-supervisor DIRECTORY CORES GRACE_SECONDS MARK PROGRAM [ARGS...]
//
// CORES is "on", to keep the inherited limit, or "off". MARK is the sys::Mark of the tree.
// Descriptor kLifeline is a socket to the parent. When it closes, because the
// parent wants a stop or has died, the supervisor ends the tree. Last, it writes one SupervisorReport there.
namespace sys {

inline constexpr int kLifeline = 3;

// A sys::Leftover. Each text ends in a zero byte, and an unused entry has no program.
struct ReportedProcess {
  std::array<char, 64> program{};
  std::array<char, 64> arguments{};
};

struct SupervisorReport {
  int wait_status = 0;
  // The supervisor itself was told to stop by a signal, as when Slurm ends a job.
  int signalled = 0;
  // Processes that outlived SIGKILL; one that waits for a wedged GPU may.
  int survivors = 0;
  double tree_cpu_seconds = 0;
  std::array<ReportedProcess, 128> leftovers{};
};

}  // namespace sys
