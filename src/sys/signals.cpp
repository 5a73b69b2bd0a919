#include "sys/signals.h"

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "sys/clock.h"

namespace sys {
namespace {

std::atomic<int> stop_requests = 0;
std::atomic<double> first_request = 0;

extern "C" void request_stop(int signal) {
  if (stop_requests == 0) first_request = steady_time();
  if (++stop_requests >= 3) std::_Exit(128 + signal);
}

}  // namespace

void catch_stop_signals() {
  (void)std::signal(SIGINT, request_stop);
  (void)std::signal(SIGTERM, request_stop);
  // nohup must keep working.
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) (void)std::signal(SIGHUP, SIG_IGN);
  (void)std::signal(SIGPIPE, SIG_IGN);
}

bool stop_requested() { return stop_requests > 0; }

double time_of_stop() { return first_request; }

}  // namespace sys
