#include "sys/foreground.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "sys/clock.h"
#include "sys/signals.h"

namespace sys {

Exit run_in_foreground(const Command& command) {
  Strings words = command.argv;
  for (const auto& [name, value] : command.variables) words.push_back(fmt::format("{}={}", name, value));
  // The arguments and then the variables, each ended by a null pointer.
  std::vector<char*> pointers;
  for (size_t i = 0; i < words.size(); ++i) {
    pointers.push_back(words[i].data());
    if (i + 1 == command.argv.size()) pointers.push_back(nullptr);
  }
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addchdir_np(&files, command.directory.c_str());
  pid_t child = 0;
  const int error =
      posix_spawn(&child, pointers[0], &files, nullptr, pointers.data(), &pointers[command.argv.size() + 1]);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  if (error != 0) fail_errno("start", command.argv[0]);

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (stop_requested()) kill(child, SIGTERM);
    sleep_for(0.05);
  }
  return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

}  // namespace sys
