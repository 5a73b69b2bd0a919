#include "sys/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cmath>
#include <sstream>
#include <thread>
#include <vector>

#include "sys/environment.h"
#include "sys/files.h"
#include "sys/text.h"

namespace sys {
namespace {

// The CPUs that one cgroup directory allows, in either cgroup version.
std::optional<int> cpu_quota(const fs::path& group) {
  std::istringstream numbers(read_if_there(group / "cpu.max") + read_if_there(group / "cpu.cfs_quota_us") +
                             read_if_there(group / "cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  if (!(numbers >> quota >> period) || quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::ceil(quota / period));
}

// The process's cgroups under a controller, with all those above them.
std::vector<fs::path> cgroups_of(std::string_view controller, const fs::path& root,
                                 const fs::path& membership) {
  std::vector<fs::path> found;
  const std::string groups = read_if_there(membership);
  for (const auto line : lines(groups)) {
    const auto fields = split(line, ':');
    if (fields.size() < 3 || !(fields[1].empty() || has(split(fields[1], ','), controller))) continue;
    for (fs::path group = fs::path(fields[2]).relative_path();; group = group.parent_path()) {
      found.push_back(root / fields[1] / group);
      if (group.empty()) break;
    }
  }
  return found;
}

utsname kernel() {
  utsname names{};
  uname(&names);
  return names;
}

fs::path prefix() { return own_program().parent_path().parent_path(); }

}  // namespace

int usable_cpus(const fs::path& cgroup_root, const fs::path& membership) {
  cpu_set_t allowed;
  int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                 ? CPU_COUNT(&allowed)
                 : static_cast<int>(std::thread::hardware_concurrency());
  for (const auto& group : cgroups_of("cpu", cgroup_root, membership))
    cpus = std::min(cpus, cpu_quota(group).value_or(cpus));
  return std::max(cpus, 1);
}

size_t usable_memory(const fs::path& cgroup_root, const fs::path& membership) {
  rlimit space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  size_t bytes = space.rlim_cur;
  const auto lower_to = [&](const std::string& text, size_t unit) {
    if (size_t number = 0; std::istringstream(text) >> number) bytes = std::min(bytes, number * unit);
  };
  constexpr std::string_view kAvailable = "MemAvailable:";
  const std::string info = read_if_there("/proc/meminfo");
  if (const size_t at = info.find(kAvailable); at != std::string::npos)
    lower_to(info.substr(at + kAvailable.size()), 1024);
  for (const auto& group : cgroups_of("memory", cgroup_root, membership))
    lower_to(read_if_there(group / "memory.max") + read_if_there(group / "memory.limit_in_bytes"), 1);
  return bytes;
}

std::string host_name() { return kernel().nodename; }

std::string user_name() {
  return variable("USER").value_or(variable("LOGNAME").value_or(fmt::format("uid{}", getuid())));
}

std::string system_description() {
  std::string distribution;
  const std::string release = read_if_there("/etc/os-release");
  for (const auto line : lines(release)) {
    if (line.starts_with("PRETTY_NAME=")) distribution = replace_all(std::string(line.substr(12)), "\"", "");
  }
  const utsname names = kernel();
  return fmt::format("{}, {} {} {}", distribution, names.sysname, names.release, names.machine);
}

fs::path own_program() {
  static const fs::path program = fs::read_symlink("/proc/self/exe");
  return program;
}

fs::path data_directory() { return prefix() / "share/dejaroc"; }

fs::path supervisor_program() { return prefix() / "libexec/dejaroc/dejaroc-supervisor"; }

fs::path build_program() { return prefix() / "libexec/dejaroc/dejaroc-build"; }

}  // namespace sys
