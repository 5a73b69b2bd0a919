// Runs one command as the subreaper of its tree, and ends the whole tree afterwards. GDB gets a process
// session of its own and tests detach children, so neither a process group nor a shared subreaper could
// tell which processes belong to an attempt.

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "sys/process_tree.h"
#include "sys/supervisor.h"

namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void become_command(const char* directory, bool cores, char** argv) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Its own group, so that a test's "kill 0" misses the supervisor.
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  if (!cores) limit.rlim_cur = 0;
  setrlimit(RLIMIT_CORE, &limit);
  const bool entered = chdir(directory) == 0;
  if (entered) execvp(argv[0], argv);
  (void)std::fprintf(stderr, "cannot %s %s: %s\n", entered ? "run" : "enter", entered ? argv[0] : directory,
                     std::strerror(errno));
  _exit(127);
}

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

sys::ReportedProcess described(const sys::ProcessInfo& process) {
  std::array<char, 4096> line{};
  const int fd = open(("/proc/" + std::to_string(process.pid) + "/cmdline").c_str(), O_RDONLY | O_CLOEXEC);
  const ssize_t size = fd < 0 ? 0 : read(fd, line.data(), line.size() - 1);
  if (fd >= 0) close(fd);
  const std::string path = line.data();
  const std::string name = path.substr(path.rfind('/') + 1);
  std::string arguments(line.data(), std::max<ssize_t>(size - 1, 0));
  arguments.erase(0, path.size() + 1);
  std::ranges::replace(arguments, '\0', ' ');
  sys::ReportedProcess reported;
  (name.empty() ? process.name : name).copy(reported.program.data(), reported.program.size() - 1);
  arguments.copy(reported.arguments.data(), reported.arguments.size() - 1);
  return reported;
}

class Supervisor {
 public:
  Supervisor(pid_t command, int signals) : command_(command), signals_(signals) {}

  void wait_for_exit_or_stop() {
    while (command_ != 0 && report_.signalled == 0) {
      std::array<pollfd, 2> sources{{{signals_, POLLIN, 0}, {sys::kLifeline, POLLIN, 0}}};
      poll(sources.data(), sources.size(), -1);
      reap();
      if (sources[1].revents != 0) return;
    }
  }

  // What the end of the command has doomed, such as a program whose terminal closed, is awake until it is
  // gone. So only a process that stays asleep, or stays busy for long, counts as left.
  void note_leftovers() {
    if (command_ != 0) return;
    const auto limit = Clock::now() + std::chrono::milliseconds(500);
    std::vector<sys::ProcessInfo> tree;
    for (int quiet_looks = 0; quiet_looks < 2 && Clock::now() < limit;) {
      if (!reap()) return;
      tree = sys::descendants(getpid(), getpid());
      const bool awake =
          std::ranges::any_of(tree, [](auto& one) { return one.state == 'R' || one.state == 'D'; });
      quiet_looks = awake ? 0 : quiet_looks + 1;
      if (awake) pause_and_reap();
    }
    std::erase_if(tree, [](auto& one) { return one.state == 'Z' || one.state == 'X'; });
    tree.resize(std::min(tree.size(), report_.leftovers.size()));
    std::ranges::transform(tree, report_.leftovers.begin(), described);
  }

  // A launcher such as srun needs time to end what it started elsewhere.
  void ask_to_end(std::chrono::seconds grace) {
    if (command_ == 0 || grace.count() == 0) return;
    kill(command_, SIGTERM);
    kill(command_, SIGCONT);
    for (const auto limit = Clock::now() + grace; command_ != 0 && Clock::now() < limit;) pause_and_reap();
  }

  void end_tree() {
    const auto limit = Clock::now() + std::chrono::seconds(sys::kSecondsToDie);
    // Descendants have higher ids unless the ids wrapped around, which the later rounds cover.
    pid_t lowest = getpid();
    for (int round = 0; reap(); ++round) {
      const auto tree = sys::descendants(getpid(), round < 3 ? lowest : 0);
      if (Clock::now() > limit) {
        report_.survivors = static_cast<int>(tree.size());
        return;
      }
      for (const auto& process : tree) kill(process.pid, SIGKILL);
      pause_and_reap();
    }
  }

  void send_report() {
    report_.tree_cpu_seconds = cpu_seconds_of_children();
    send(sys::kLifeline, &report_, sizeof report_, MSG_NOSIGNAL);
  }

 private:
  // True while any child is left.
  bool reap() {
    signalfd_siginfo signal{};
    while (read(signals_, &signal, sizeof signal) > 0) {
      if (signal.ssi_signo != SIGCHLD) report_.signalled = 1;
    }
    while (true) {
      int status = 0;
      const pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
      if (pid <= 0) return pid == 0;
      if (pid == command_) {
        report_.wait_status = status;
        command_ = 0;
      }
    }
  }

  void pause_and_reap() {
    pollfd source{signals_, POLLIN, 0};
    poll(&source, 1, 20);
    reap();
  }

  pid_t command_;
  int signals_;
  sys::SupervisorReport report_{.wait_status = SIGKILL};
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6 || fcntl(sys::kLifeline, F_SETFD, FD_CLOEXEC) != 0) {
    (void)std::fputs("dejaroc starts this program itself\n", stderr);
    return 2;
  }
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sys::take_mark(std::strtoull(argv[4], nullptr, 10));
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
  const pid_t command = signals < 0 ? -1 : fork();
  if (command < 0) {
    std::perror("dejaroc-supervisor");
    return 2;
  }
  if (command == 0) become_command(argv[1], std::strcmp(argv[2], "on") == 0, argv + 5);

  Supervisor supervisor(command, signals);
  supervisor.wait_for_exit_or_stop();
  supervisor.note_leftovers();
  supervisor.ask_to_end(std::chrono::seconds(std::strtol(argv[3], nullptr, 10)));
  supervisor.end_tree();
  supervisor.send_report();
  return 0;
}
