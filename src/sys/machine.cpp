#include "sys/machine.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cmath>
#include <sstream>
#include <thread>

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
  const std::string groups = read_if_there(membership);
  for (const auto line : lines(groups)) {
    const auto fields = split(line, ':');
    if (fields.size() < 3 || !(fields[1].empty() || has(split(fields[1], ','), "cpu"))) continue;
    for (fs::path group = fs::path(fields[2]).relative_path();; group = group.parent_path()) {
      cpus = std::min(cpus, cpu_quota(cgroup_root / fields[1] / group).value_or(cpus));
      if (group.empty()) break;
    }
  }
  return std::max(cpus, 1);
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

}  // namespace sys
