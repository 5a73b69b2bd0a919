#include "sys/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <map>
#include <optional>
#include <random>
#include <thread>

namespace sys {
namespace {

using Children = std::multimap<pid_t, ProcessInfo>;

// A mark is the bits 01, then 40 random ones for the series, then a counter. No real limit is that large.
constexpr Mark kSignBits = Mark{3} << 62U;
constexpr Mark kSign = Mark{1} << 62U;
constexpr Mark kCounterBits = (Mark{1} << 22U) - 1;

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

Children read_processes(pid_t lowest) {
  Children children;
  if (DIR* proc = opendir("/proc")) {
    while (const dirent* entry = readdir(proc)) {
      const auto pid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
      if (pid <= 0 || pid < lowest) continue;
      if (auto process = read_process(pid)) children.emplace(process->parent, *process);
    }
    closedir(proc);
  }
  return children;
}

// `bits` are those of the mark that must agree.
std::vector<ProcessInfo> marked_processes(Mark mark, Mark bits) {
  const Children children = read_processes(0);
  std::map<pid_t, ProcessInfo> marked;
  for (const auto& [parent, process] : children) {
    rlimit limit{};
    if (prlimit(process.pid, RLIMIT_LOCKS, nullptr, &limit) == 0 && (limit.rlim_cur & bits) == mark)
      marked.emplace(process.pid, process);
  }
  std::vector<ProcessInfo> found;
  for (const auto& [pid, process] : marked) {
    if (marked.contains(process.parent)) continue;
    // A test may run a dejaroc, whose own tests have other marks.
    std::vector<ProcessInfo> tree = {process};
    collect(children, pid, 0, tree);
    found.insert(found.end(), tree.begin(), tree.end());
  }
  return found;
}

int end_marked(Mark mark, Mark bits) {
  using Clock = std::chrono::steady_clock;
  const auto limit = Clock::now() + std::chrono::seconds(kSecondsToDie);
  // One look can miss a process that forks and exits meanwhile.
  for (int empty_looks = 0; empty_looks < 2;) {
    int alive = 0;
    for (const auto& process : marked_processes(mark, bits)) {
      // A zombie may still have threads.
      kill(process.pid, SIGKILL);
      if (process.state != 'Z') ++alive;
    }
    if (Clock::now() > limit) return alive;
    empty_looks = alive == 0 ? empty_looks + 1 : 0;
    if (alive > 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return 0;
}

}  // namespace

std::vector<ProcessInfo> descendants(pid_t root, pid_t lowest) {
  std::vector<ProcessInfo> found;
  collect(read_processes(lowest), root, 0, found);
  return found;
}

void take_mark(Mark mark) {
  rlimit limit{};
  getrlimit(RLIMIT_LOCKS, &limit);
  limit.rlim_cur = mark;
  setrlimit(RLIMIT_LOCKS, &limit);
}

Mark own_series() {
  static const Mark series = [] {
    std::random_device random;
    return kSign | (std::uniform_int_distribution<Mark>()(random) & ~kSignBits & ~kCounterBits);
  }();
  return series;
}

Mark next_mark() {
  static std::atomic<Mark> given = 0;
  return own_series() | (given++ & kCounterBits);
}

int end_marked(Mark mark) { return end_marked(mark, ~Mark{0}); }

void end_series(Mark series) {
  if ((series & (kSignBits | kCounterBits)) == kSign) end_marked(series, ~kCounterBits);
}

}  // namespace sys
