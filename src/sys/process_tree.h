#pragma once

#include <sys/types.h>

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

}  // namespace sys
