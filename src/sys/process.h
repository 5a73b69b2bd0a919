#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sys/environment.h"
#include "sys/files.h"
#include "sys/text.h"

namespace sys {

enum class CoreDumps { off, on };

struct Command {
  Strings argv;
  Variables variables = own_variables();
  fs::path directory = ".";
  CoreDumps cores = CoreDumps::off;
  // How long SIGTERM gets before SIGKILL, when the command is stopped.
  int grace_seconds = 0;
};

// A process that was still running after its command had ended by itself. Both texts may be cut.
struct Leftover {
  std::string program;
  std::string arguments;
};

struct Exit {
  int code = 0;
  int signal = 0;
  bool signalled_from_outside = false;
  // The supervisor died first. The code and the signal are then its own.
  bool lost_supervisor = false;
  int survivors = 0;
  double cpu_seconds = 0;
  std::vector<Leftover> leftovers;

  bool ok() const { return code == 0 && signal == 0; }
  // "exited with status 1", "was killed by signal 9 (Killed)".
  std::string description() const;
};

// A command under a supervisor of its own. Nothing that the command starts outlives this object, or this
// process, however that dies; nor its supervisor. Output goes to a file, because an orphan could hold a pipe
// open for ever.
class Process {
 public:
  Process(const Command& command, const Fd& output);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop(); }

  // Returns once the whole tree is gone, or after `seconds` with nothing.
  std::optional<Exit> wait(double seconds);
  Exit stop();
  // Every process of the tree descends from this one.
  pid_t root() const { return supervisor_; }

 private:
  Exit collect();

  // A sys::Mark.
  uint64_t mark_;
  pid_t supervisor_ = 0;
  Fd lifeline_;
  std::optional<Exit> exit_;
};

struct Output {
  Exit exit;
  bool timed_out = false;
  // Standard output and standard error together.
  std::string text;

  bool ok() const { return exit.ok() && !timed_out; }
  // How it ended, with the first line that it printed.
  std::string complaint() const;
};

// Runs a command to its end, for `seconds` at most, or until `cancelled` says so.
Output capture(const Command& command, double seconds, const std::function<bool()>& cancelled = {});

}  // namespace sys
