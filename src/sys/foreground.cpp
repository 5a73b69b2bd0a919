#include "sys/foreground.h"

#include <sys/wait.h>

#include <csignal>

#include "sys/clock.h"
#include "sys/launch.h"
#include "sys/signals.h"

namespace sys {

Exit run_in_foreground(const Command& command) {
  const pid_t child =
      launch({.argv = command.argv, .variables = command.variables, .directory = command.directory});
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (stop_requested()) kill(child, SIGTERM);
    sleep_for(0.05);
  }
  return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

}  // namespace sys
