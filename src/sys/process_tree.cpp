#include "sys/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <map>
#include <optional>

namespace sys {
namespace {

using Children = std::multimap<pid_t, ProcessInfo>;

// /proc/PID/stat begins "PID (NAME) STATE PARENT", and the name may hold anything.
std::optional<ProcessInfo> read_process(pid_t pid) {
  const int fd = open(("/proc/" + std::to_string(pid) + "/stat").c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return std::nullopt;
  std::array<char, 256> buffer{};
  const ssize_t size = read(fd, buffer.data(), buffer.size() - 1);
  close(fd);
  const std::string stat(buffer.data(), size > 0 ? size : 0);
  const size_t begin = stat.find('(');
  const size_t end = stat.rfind(')');
  if (begin == std::string::npos || end == std::string::npos || end + 4 >= stat.size()) return std::nullopt;
  return ProcessInfo{.pid = pid,
                     .parent = static_cast<pid_t>(std::strtol(&stat[end + 4], nullptr, 10)),
                     .state = stat[end + 2],
                     .name = stat.substr(begin + 1, end - begin - 1)};
}

void collect(const Children& children, pid_t parent, int depth, std::vector<ProcessInfo>& found) {
  const auto [begin, end] = children.equal_range(parent);
  for (auto child = begin; child != end && found.size() < children.size(); ++child) {
    found.push_back(child->second);
    found.back().depth = depth;
    collect(children, child->second.pid, depth + 1, found);
  }
}

}  // namespace

std::vector<ProcessInfo> descendants(pid_t root, pid_t lowest) {
  Children children;
  if (DIR* proc = opendir("/proc")) {
    while (const dirent* entry = readdir(proc)) {
      const auto pid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
      if (pid <= 0 || pid < lowest) continue;
      if (auto process = read_process(pid)) children.emplace(process->parent, *process);
    }
    closedir(proc);
  }
  std::vector<ProcessInfo> found;
  collect(children, root, 0, found);
  return found;
}

}  // namespace sys
