#include "sys/waiting.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <thread>
#include <utility>

#include "sys/clock.h"
#include "sys/signals.h"

namespace sys {
namespace {

constexpr double kAfterStop = 3;
// Longer than the supervisor waits for a process that cannot be killed.
constexpr double kUntilStuck = 8;
constexpr double kTick = 0.05;

std::atomic<double> deadline = INFINITY;
std::atomic<int> exit_code_when_stuck = 0;
thread_local double longest_wait = INFINITY;

void exit_when_stuck() {
  sleep_for(deadline + kUntilStuck - steady_time());
  write_waiting(STDERR_FILENO, "dejaroc: error: gave up on a step that was still waiting past --deadline\n");
  std::_Exit(exit_code_when_stuck);
}

}  // namespace

void set_deadline(double time, int exit_code) {
  // Beyond this, the thread's sleep would overflow.
  if (time - steady_time() > 1000 * kDay) return;
  deadline = time;
  exit_code_when_stuck = exit_code;
  std::thread(exit_when_stuck).detach();
}

void set_exit_code_when_stuck(int exit_code) { exit_code_when_stuck = exit_code; }

Wait::Wait(double most_seconds, double at_least)
    : began_(steady_time()),
      end_(std::min(began_ + std::min(most_seconds, longest_wait),
                    std::max(deadline.load(), began_ + at_least))) {}

double Wait::seconds_left() const {
  const double end = stop_requested() ? std::min(end_, std::max(began_, time_of_stop()) + kAfterStop) : end_;
  return end - steady_time();
}

bool Wait::is_out_of_time() const { return steady_time() >= end_; }

bool Wait::sleep(double seconds) const {
  const double end = steady_time() + seconds;
  while (!is_over()) {
    const double left = end - steady_time();
    if (left <= 0) return true;
    sleep_for(std::min(left, kTick));
  }
  return false;
}

Hurry::Hurry(double seconds) : before_(std::exchange(longest_wait, seconds)) {}

Hurry::~Hurry() { longest_wait = before_; }

int write_waiting(int fd, std::string_view data) {
  struct stat info {};
  // A pipe that can be written to has room for this much, so the write does not block.
  const size_t piece = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? data.size() : PIPE_BUF;
  for (Wait wait(INFINITY); !data.empty();) {
    pollfd target{fd, POLLOUT, 0};
    if (poll(&target, 1, static_cast<int>(1000 * kTick)) <= 0) {
      if (wait.is_over()) return ETIMEDOUT;
      continue;
    }
    const ssize_t written = write(fd, data.data(), std::min(piece, data.size()));
    if (written < 0 && errno != EINTR && errno != EAGAIN) return errno;
    data.remove_prefix(std::max<ssize_t>(written, 0));
    wait = Wait(INFINITY);
  }
  return 0;
}

}  // namespace sys
