#include "runner/evidence.h"

#include <sys/klog.h>

#include <csignal>

#include "sys/clock.h"
#include "sys/process_tree.h"

namespace runner {
namespace {

constexpr double kTimePerProcess = 10;
constexpr double kTimeForGlue = 6;
constexpr size_t kMostThreads = 64;
constexpr size_t kKernelLogBytes = 32768;

fs::path proc_of(pid_t pid) { return fmt::format("/proc/{}", pid); }

std::string command_line_of(const sys::ProcessInfo& process) {
  std::string text = sys::read_if_there(proc_of(process.pid) / "cmdline", 400);
  std::ranges::replace(text, '\0', ' ');
  return text.empty() ? process.name : text;
}

// The main thread can be a zombie while others run.
bool has_ended(const sys::ProcessInfo& process) {
  return process.state == 'Z' &&
         sys::contains(sys::read_if_there(proc_of(process.pid) / "status"), "\nThreads:\t1\n");
}

bool is_traced(pid_t pid) {
  return !sys::contains(sys::read_if_there(proc_of(pid) / "status"), "TracerPid:\t0\n");
}

std::string kernel_stacks(pid_t pid) {
  std::string text;
  size_t threads = 0;
  std::error_code gone;
  for (fs::directory_iterator task(proc_of(pid) / "task", gone), end;
       !gone && task != end && threads < kMostThreads; task.increment(gone), ++threads) {
    text +=
        fmt::format("thread {} waits in {}\n{}", task->path().filename(),
                    sys::read_if_there(task->path() / "wchan"), sys::read_if_there(task->path() / "stack"));
  }
  return text;
}

std::string user_stacks(const HungAttempt& attempt, pid_t pid, const std::function<bool()>& out_of_time) {
  if (is_traced(pid)) return "(traced: see what the debugger shows, below)\n";
  if (attempt.debugger.empty()) return {};
  if (out_of_time()) return "(no time was left for a backtrace)\n";
  const sys::Command attach{.argv = {attempt.debugger, "-nx", "-batch", "-iex", "set debuginfod enabled off",
                                     "-p", std::to_string(pid), "-ex", "thread apply all -c bt 40"},
                            .variables = attempt.variables};
  return sys::shorten(sys::capture(attach, kTimePerProcess, out_of_time).text, 100000);
}

std::string inferior_stacks(const HungAttempt& attempt, const std::function<bool()>& cancelled) {
  const fs::path answer = attempt.scratch / "dejaroc.stacks";
  kill(attempt.runtest, SIGUSR1);
  kill(attempt.runtest, SIGCONT);
  while (!fs::exists(answer) && !cancelled()) sys::sleep_for(0.02);
  const std::string text = sys::replace_all(sys::read_if_there(answer, sys::kMegabyte), "\r", "");
  return text.empty() ? "(the debugger did not answer)" : text;
}

}  // namespace

std::string hang_evidence(const HungAttempt& attempt, const std::function<bool()>& cancelled) {
  const auto after = [&](double seconds) {
    return [&cancelled, limit = sys::steady_time() + seconds] {
      return cancelled() || sys::steady_time() > limit;
    };
  };
  const double time_for_glue = std::min(kTimeForGlue, attempt.seconds / 2);
  const auto out_of_time = after(attempt.seconds - time_for_glue);
  auto tree = sys::descendants(attempt.root);
  // Behind a launcher, the id that runtest reported may be another machine's.
  const bool runtest_is_ours =
      std::ranges::any_of(tree, [&](auto& one) { return one.pid == attempt.runtest; });
  if (runtest_is_ours) kill(attempt.runtest, SIGSTOP);

  std::string text = fmt::format("{}\n\n== Last debugger command\n{}\n\n== Processes\n", attempt.why,
                                 attempt.last_command.empty() ? "(none)" : attempt.last_command);
  for (const auto& process : tree) {
    text += fmt::format("{:{}}{} {} {}\n", "", 2 * process.depth, process.pid, process.state,
                        command_line_of(process));
  }
  bool any_traced = false;
  // Deepest first, in case time runs out.
  for (auto process = tree.rbegin(); process != tree.rend(); ++process) {
    if (has_ended(*process)) continue;
    any_traced = any_traced || is_traced(process->pid);
    text +=
        fmt::format("\n== Stacks of {} ({})\n{}", process->pid, process->name, kernel_stacks(process->pid));
    text += user_stacks(attempt, process->pid, out_of_time);
  }
  if (runtest_is_ours && any_traced) {
    text += fmt::format("\n== Stacks of the program, as the debugger shows them\n{}\n",
                        inferior_stacks(attempt, after(time_for_glue)));
  }
  return fmt::format("{}\n== Kernel log\n{}\n", text, kernel_log());
}

bool is_asleep(pid_t root) {
  const auto tree = sys::descendants(root);
  return !tree.empty() && std::ranges::count(tree, 'R', &sys::ProcessInfo::state) == 0;
}

std::string kernel_log() {
  constexpr int kReadAll = 3;
  std::string log(kKernelLogBytes, '\0');
  const int size = klogctl(kReadAll, log.data(), static_cast<int>(log.size()));
  if (size < 0) return fmt::format("(not readable: {})", std::generic_category().message(errno));
  log.resize(size);
  return log;
}

bool is_core_file(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (std::error_code gone; !sys::contains(name, "core") || !entry.is_regular_file(gone)) return false;
  const std::string header = sys::read_if_there(entry.path(), 18);
  constexpr char kElfCore = 4;
  return name.starts_with("gpucore") || name == "core" || sys::glob_matches("core.[0-9]*", name) ||
         (header.starts_with("\177ELF") && header.size() == 18 && header[16] == kElfCore);
}

sys::Strings core_files(const fs::path& directory) {
  sys::Strings cores;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(directory, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (is_core_file(*entry)) cores.push_back(entry->path().lexically_relative(directory));
  }
  return cores;
}

}  // namespace runner
