#include "sys/launch.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

// With std::filesystem, Boost.Filesystem need not be linked. Boost 1.81 then forgets to include its optional.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/asio/io_context.hpp>
#include <boost/optional.hpp>
#include <boost/process/v2/process.hpp>
// This one needs the one before it.
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <csignal>
#include <span>

#include "sys/supervisor.h"

namespace sys {
namespace {

using boost::system::error_code;
// With hundreds of attempts, each with a thread, a fork would stall them all for milliseconds.
using Launcher = boost::process::v2::posix::vfork_launcher;

error_code errno_unless(bool succeeded) {
  return succeeded ? error_code() : error_code(errno, boost::system::system_category());
}

// Boost's bind_fd cannot do this, since in 1.81 it lacks a return.
bool isolate(const Isolation& isolation) {
  if (setsid() < 0) return false;
  // Either may have the number that the other is about to get.
  const int output = fcntl(isolation.output, F_DUPFD, kLifeline + 1);
  const int lifeline = fcntl(isolation.lifeline, F_DUPFD, kLifeline + 1);
  return output >= 0 && lifeline >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
         dup2(output, STDERR_FILENO) >= 0 && dup2(lifeline, kLifeline) >= 0 &&
         dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0;
}

// Boost's own closing skips those between the kept ones, and does nothing before Linux 5.9.
void close_all_but(const std::vector<int>& kept) {
  const int highest = *std::max_element(kept.begin(), kept.end());
  for (int descriptor = 0; descriptor < highest; ++descriptor) {
    if (!has(kept, descriptor)) close(descriptor);
  }
  closefrom(highest + 1);
}

// The initializers run between vfork and exec, in the parent's memory, so they only make system calls.
struct Prepare {
  const Launch& request;

  error_code on_exec_setup(Launcher& launcher, const auto& /*program*/, const auto& /*argv*/) const {
    if (request.isolation && !isolate(*request.isolation)) return errno_unless(false);
    for (int signal = 1; signal < NSIG; ++signal) {
      if (std::signal(signal, SIG_DFL) == SIG_IGN && !request.isolation) (void)std::signal(signal, SIG_IGN);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    close_all_but(launcher.fd_whitelist);
    return errno_unless(request.directory.empty() || chdir(request.directory.c_str()) == 0);
  }

  // Boost would call exit(), which runs the parent's exit handlers and writes its buffered output again.
  // It looks for this function with five arguments, and calls it with four.
  static void on_exec_error(const auto&... /*anything*/) { _exit(127); }
};

struct TraceMe {
  static error_code on_exec_setup(const auto&... /*anything*/) {
    // Before the exec, a signal would stop it for a parent that cannot answer yet.
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGTRAP);
    sigprocmask(SIG_SETMASK, &others, nullptr);
    return errno_unless(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0);
  }
};

// None of our handlers may run in a child that shares our memory.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

pid_t launch_with(const Launch& request, const auto&... initializers) {
  const fs::path program = request.argv.at(0);
  Strings variables;
  for (const auto& [name, value] : request.variables) variables.push_back(fmt::format("{}={}", name, value));
  std::vector<const char*> environment;
  for (const auto& variable : variables) environment.push_back(variable.c_str());
  environment.push_back(nullptr);

  Launcher launcher;
  launcher.env = environment.data();
  if (request.isolation) launcher.fd_whitelist.push_back(kLifeline);
  // The launcher locks its context in the child, so no other thread may share it.
  boost::asio::io_context context;
  error_code error;
  try {
    const BlockedSignals blocked;
    launcher(context.get_executor(), error, program, std::span(request.argv).subspan(1), Prepare{request},
             initializers...)
        .detach();
  } catch (const boost::system::system_error&) {
    // The child runs, but Boost got no handle on it, as before Linux 5.3. Its id is all that is needed.
    if (launcher.pid < 0) throw;
  }
  if (!error) return launcher.pid;
  if (launcher.pid > 0) TEMP_FAILURE_RETRY(waitpid(launcher.pid, nullptr, 0));
  fail("cannot start {}: {}", program, error.message());
}

}  // namespace

pid_t launch(const Launch& request) { return launch_with(request); }

bool can_trace_a_child() {
  pid_t child = 0;
  try {
    // A traced child stops before its first instruction, so any program will do.
    child = launch_with({.argv = {"/proc/self/exe"}}, TraceMe());
  } catch (const Error&) {
    return false;
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (!WIFSTOPPED(status)) return false;
  kill(child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return true;
}

}  // namespace sys
