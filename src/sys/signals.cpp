#include "sys/signals.h"

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace sys {
namespace {

std::atomic<int> stop_requests = 0;

extern "C" void request_stop(int signal) {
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

}  // namespace sys
