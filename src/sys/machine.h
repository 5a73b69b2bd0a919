#pragma once

#include <string>

#include "sys/error.h"

namespace sys {

// The CPUs that this process may really use: its affinity, capped by the quotas of its cgroups.
int usable_cpus(const fs::path& cgroup_root = "/sys/fs/cgroup",
                const fs::path& membership = "/proc/self/cgroup");
// The bytes that it may hope to get: what the system has available, capped by its cgroups and `ulimit -v`.
size_t usable_memory(const fs::path& cgroup_root = "/sys/fs/cgroup",
                     const fs::path& membership = "/proc/self/cgroup");
std::string host_name();
std::string user_name();
// "Debian GNU/Linux 12 (bookworm), Linux 6.1.0 x86_64".
std::string system_description();

// The running program, and what is installed with it. A build tree has the same layout as a prefix.
fs::path own_program();
fs::path data_directory();
fs::path supervisor_program();
fs::path build_program();

}  // namespace sys
