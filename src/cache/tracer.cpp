#include "cache/tracer.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <future>
#include <set>

#include "cache/system_calls.h"
#include "sys/files.h"

namespace cache {
namespace {

constexpr size_t kMostMessages = sys::kMegabyte;
constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                          PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;

// Until no process has the other end open. It keeps a little more than the limit.
std::string pass_on(const sys::Fd& terminal) {
  std::string messages;
  std::array<char, 4096> buffer;
  for (ssize_t got = 0; (got = read(terminal.get(), buffer.data(), buffer.size())) > 0;) {
    sys::write_all(STDOUT_FILENO, {buffer.data(), static_cast<size_t>(got)}, "the compiler's messages");
    if (messages.size() <= kMostMessages) messages.append(buffer.data(), got);
  }
  return messages;
}

// 0 if the child cannot be traced.
pid_t start_traced(const Build& build, const sys::Fd& output) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return 0;
  const sys::Fd gate(ends[0]);
  sys::Fd key(ends[1]);
  const pid_t child = fork();
  if (child == 0) {
    key = sys::Fd();
    if (sys::read_some(gate, 1).empty()) _exit(1);
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    stop_at_file_calls();
    become(build);
  }
  if (child < 0) return 0;
  if (ptrace(PTRACE_SEIZE, child, nullptr, kOptions) == 0 && write(key.get(), "+", 1) == 1) return child;
  key = sys::Fd();
  waitpid(child, nullptr, 0);
  return 0;
}

// False if the build cannot go on under a tracer.
bool note_stop(pid_t process, int event, Footprint& footprint) try {
  if (event == PTRACE_EVENT_EXEC) note_program(process, footprint);
  if (event != PTRACE_EVENT_SECCOMP) return true;
  __ptrace_syscall_info info{};
  if (ptrace(PTRACE_GET_SYSCALL_INFO, process, sizeof info, &info) < 0) return errno == ESRCH;
  return note_call({process, info.arch, info.seccomp.nr, std::to_array(info.seccomp.args)}, footprint);
} catch (const std::exception& error) {
  footprint.doubt(error.what());
  return true;
}

// 0 once only processes are left that have let go of the terminal, for which a plain build would not wait.
pid_t next_event(bool child_is_alive, const std::future<std::string>& messages, int& status) {
  if (child_is_alive) return waitpid(-1, &status, __WALL);
  while (true) {
    if (const pid_t process = waitpid(-1, &status, __WALL | WNOHANG); process != 0) return process;
    if (messages.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready) return 0;
  }
}

std::optional<int> follow(pid_t child, const std::future<std::string>& messages, Footprint& footprint) {
  std::set<pid_t> alive = {child};
  int child_status = 0;
  bool traceable = true;
  int status = 0;
  for (pid_t process = 0; (process = next_event(alive.contains(child), messages, status)) >= 0;) {
    if (process == 0) {
      footprint.doubt("it left a process running");
      break;
    }
    if (!WIFSTOPPED(status)) {
      if (WIFSIGNALED(status)) footprint.doubt("one of its processes was killed");
      if (process == child) child_status = status;
      alive.erase(process);
      continue;
    }
    alive.insert(process);
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    traceable = traceable && note_stop(process, event, footprint);
    if (!traceable) {
      for (const pid_t one : alive) kill(one, SIGKILL);
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ptrace(PTRACE_LISTEN, process, nullptr, nullptr);
    } else {
      ptrace(PTRACE_CONT, process, nullptr, static_cast<long>(event == 0 ? signal : 0));
    }
  }
  return traceable ? std::optional(child_status) : std::nullopt;
}

}  // namespace

std::optional<TracedBuild> trace(const Build& build, Footprint& footprint) {
  // Our own terminal turns each line break into two bytes, so this one must not.
  termios raw{};
  cfmakeraw(&raw);
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  std::array<int, 2> ends{};
  if (openpty(ends.data(), &ends[1], nullptr, &raw, &size) != 0) return std::nullopt;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const sys::Fd terminal(ends[0]);

  const pid_t child = start_traced(build, sys::Fd(ends[1]));
  if (child == 0) return std::nullopt;
  auto messages = std::async(std::launch::async, pass_on, std::cref(terminal));
  const std::optional<int> status = follow(child, messages, footprint);
  if (!status) return std::nullopt;
  TracedBuild traced{*status, messages.get()};
  if (traced.messages.size() > kMostMessages) footprint.doubt("it said too much");
  return traced;
}

void become(const Build& build) {
  std::vector<char*> argv;
  argv.reserve(build.argv.size() + 1);
  for (const auto& word : build.argv) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  perror(argv[0]);
  _exit(127);
}

}  // namespace cache
