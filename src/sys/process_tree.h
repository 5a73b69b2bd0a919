#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace sys {

struct ProcessInfo {
  pid_t pid = 0;
  pid_t parent = 0;
  int depth = 0;
  char state = '?';
  std::string name;
};

// The descendants of `root` from /proc, each parent before its children. Processes with an id below
// `lowest` are not looked at, which saves reading thousands of kernel threads on a large node.
std::vector<ProcessInfo> descendants(pid_t root, pid_t lowest = 0);

// How long a process gets to die of SIGKILL. One that waits for a wedged GPU may never.
inline constexpr int kSecondsToDie = 5;

// A mark says whose a process is when its supervisor is gone. It is kept as the limit on file locks, which
// Linux ignores, and which every descendant inherits, whatever session or environment it takes.
using Mark = uint64_t;
void take_mark(Mark mark);

// Each dejaroc draws a random series of marks, and gives one of it to each supervisor.
Mark own_series();
Mark next_mark();

// Kills the processes that have the mark, and their descendants. Returns how many would not die.
int end_marked(Mark mark);
// The same for every mark of the series. Does nothing if the number is no series.
void end_series(Mark series);

}  // namespace sys
