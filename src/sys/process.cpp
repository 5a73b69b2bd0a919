#include "sys/process.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "sys/clock.h"
#include "sys/launch.h"
#include "sys/machine.h"
#include "sys/process_tree.h"
#include "sys/supervisor.h"
#include "sys/waiting.h"

namespace sys {
namespace {

pid_t launch_supervisor(const Command& command, Mark mark, const Fd& output, const Fd& lifeline) {
  Strings argv = {supervisor_program(), command.directory, command.cores == CoreDumps::on ? "on" : "off",
                  std::to_string(command.grace_seconds), std::to_string(mark)};
  argv.insert(argv.end(), command.argv.begin(), command.argv.end());
  // Isolation keeps the terminal's Ctrl-C away, and tests of signals need none of them ignored.
  return launch(
      {.argv = argv, .variables = command.variables, .isolation = Isolation{output.get(), lifeline.get()}});
}

}  // namespace

std::string Exit::description() const {
  const std::string how = signal != 0 ? fmt::format("was killed by signal {} ({})", signal, strsignal(signal))
                                      : fmt::format("exited with status {}", code);
  return lost_supervisor ? "was ended because its supervisor " + how : how;
}

Process::Process(const Command& command, const Fd& output) : mark_(next_mark()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_errno("start", command.argv.at(0));
  }
  lifeline_ = Fd(ends[0]);
  supervisor_ = launch_supervisor(command, mark_, output, Fd(ends[1]));
}

std::optional<Exit> Process::wait(double seconds) {
  if (exit_) return exit_;
  pollfd source{lifeline_.get(), POLLIN, 0};
  if (poll(&source, 1, static_cast<int>(seconds * 1000)) <= 0) return std::nullopt;
  return collect();
}

Exit Process::stop() {
  if (exit_) return *exit_;
  shutdown(lifeline_.get(), SHUT_WR);
  // A supervisor that was stopped would never answer.
  kill(supervisor_, SIGCONT);
  return collect();
}

Exit Process::collect() {
  SupervisorReport report;
  const bool reported =
      TEMP_FAILURE_RETRY(recv(lifeline_.get(), &report, sizeof report, MSG_WAITALL)) == sizeof report;
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(supervisor_, &status, 0));
  if (reported) status = report.wait_status;
  exit_ = Exit{.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
               .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
               .signalled_from_outside = report.signalled != 0,
               .lost_supervisor = !reported,
               .survivors = reported ? report.survivors : end_marked(mark_),
               .cpu_seconds = report.tree_cpu_seconds};
  for (const auto& [program, arguments] : report.leftovers) {
    if (reported && program[0] != '\0') exit_->leftovers.push_back({program.data(), arguments.data()});
  }
  return *exit_;
}

std::string Output::complaint() const {
  const std::string how = timed_out ? "did not end within its time limit" : exit.description();
  const std::string said = shorten(first_line(text), 300);
  return said.empty() ? how : fmt::format("{}: {}", how, said);
}

Output capture(const Command& command, double seconds, const std::function<bool()>& cancelled) {
  const Fd memory(memfd_create("output", MFD_CLOEXEC));
  if (!memory) fail_errno("start", command.argv.at(0));
  Process process(command, memory);
  Output output;
  // A healthy tool that is slow to load must not be taken for a broken one, nor scancel be cut off.
  constexpr double kPastDeadline = 3;
  const Wait wait(seconds, kPastDeadline);
  while (!output.timed_out && !process.wait(0.1)) {
    output.timed_out = cancelled ? wait.is_out_of_time() || cancelled() : wait.is_over();
  }
  output.exit = process.stop();
  lseek(memory.get(), 0, SEEK_SET);
  output.text = read_some(memory, 16 * kMegabyte);
  return output;
}

}  // namespace sys
