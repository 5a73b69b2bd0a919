#pragma once

#include <optional>

#include "model/check.h"
#include "sys/error.h"

namespace model {

// Names a job: one .exp file under one toolchain and one target board.
struct JobKey {
  std::string file;
  std::string toolchain;
  std::string board = "unix";

  auto operator<=>(const JobKey&) const = default;
};

// "gdb.dwarf2/x.exp [llvm]"; the board is shown unless it is the default one.
std::string label_of(const JobKey& job);

enum class Kind { wrong, timeout, crash, build, error, unfinished, sanitizer };
constexpr auto names_of(Kind /*tag*/) {
  return std::array{"wrong", "timeout", "crash", "build", "error", "unfinished", "sanitizer"};
}

// An earlier run in which a job went well.
struct GoodRun {
  std::string id;
  // "GDB 13.1".
  std::string debugger;

  bool operator==(const GoodRun&) const = default;
};

// What the debugger said to a failure's command in that run.
struct GoodReply {
  GoodRun run;
  std::string text;

  bool operator==(const GoodReply&) const = default;
};

// The first exchange at which an attempt's masked transcript differs from that run's.
struct Parting {
  GoodRun run;
  std::string command;
  // The replies, from their first lines that differ.
  std::string good;
  std::string bad;

  bool operator==(const Parting&) const = default;
};

struct Failure {
  Kind kind = Kind::wrong;
  // The identity of the failing check. A Tcl error or an unfinished file has no check.
  std::optional<std::string> check;
  int ordinal = 0;
  // How many checks of the attempt came before it.
  int position = 0;
  // One line: the internal error, the compiler's error, the start of the reply.
  std::string cause;
  // The debugger command and its reply, or other text in full.
  std::string command;
  std::string detail;
  // Where the exchange begins in the attempt's log, from 1; 0 if unknown.
  int log_line = 0;
  // The line of the test file that was being run, as "gdb.base/break.exp:4"; empty if unknown.
  std::string place;
  // Where that line led, if the check stands in one of the test's procs or in a file that it sourced.
  std::string inner_place;
  // What the check waited for; alternatives have a line each.
  std::string pattern;
  // The suite's own words show that it only follows from an earlier failure of the attempt.
  bool is_effect = false;
  std::optional<GoodReply> last_good;

  bool operator==(const Failure&) const = default;
};

// Only an attempt that counts bears on its job's status.
enum class Standing { counts, interrupted, spoiled };
constexpr auto names_of(Standing /*tag*/) { return std::array{"counts", "interrupted", "spoiled"}; }

// What an attempt was doing if the deadline or a signal ended it.
enum class Cut { none, running, hung };
constexpr auto names_of(Cut /*tag*/) { return std::array{"none", "running", "hung"}; }

// Where an attempt is known from, the fullest account first: its runner, or a .sum that another runtest
// wrote. A parallel `make check` sorts that by name, and only the log gives the order back.
enum class Account { runner, sum_and_log, sum, sorted_sum };
constexpr auto names_of(Account /*tag*/) { return std::array{"runner", "sum-and-log", "sum", "sorted-sum"}; }

// How the cause of a Tcl error begins.
inline constexpr std::string_view kTclError = "Tcl error: ";
// And that of a failure under --verify-cache.
inline constexpr std::string_view kCacheDiffers = "the build cache and the compiler differ in ";

// One runtest process for a job, as facts. What they mean is for the judge to say.
struct Attempt {
  JobKey job;
  int number = 1;
  Standing standing = Standing::counts;
  Cut cut = Cut::none;
  Account account = Account::runner;
  // The file reached its end. If not, there is an `unfinished` failure, unless the record itself is cut off.
  bool complete = false;
  std::string host;
  int worker = 0;
  double started = 0;
  // Time spent waiting for a lock, a GPU or a second asking is in `waited`, and not in `seconds`.
  double seconds = 0;
  double waited = 0;
  double cpu_seconds = 0;
  // The builds that went through the build cache; of those, the ones that it saved, and the ones that it had
  // and compared with the compiler's.
  int builds = 0;
  int builds_saved = 0;
  int builds_compared = 0;
  // The per-command timeout, where it was not the suite's own.
  int timeout = 0;
  // The ids of the devices that it could see.
  sys::Strings gpus;
  // Their targets, as "gfx90a"; empty if unknown.
  std::string gpu_kind;
  // They had passed the probe, or were emulated.
  bool gpus_healthy = false;
  // No other attempt used any device meanwhile.
  bool alone = false;
  // The checks that passed while it held such devices.
  int passes_on_gpu = 0;
  // The run whose result this is, if the job was not run again.
  std::string reused_from;
  std::string missing_compiler;
  // A hash of the test file and of what it sources; empty if unknown.
  std::string text_hash;
  // It asked a tool one of the suite's capability probes.
  bool probed = false;
  // What the file tried to build as a probe and could not, and "c++" or "f90" if that was its language.
  sys::Strings failed_probes;
  // Lines of the .sum that are not results: WARNING, DUPLICATE, PATH.
  sys::Strings notes;
  // Messages in the log that point at the machine's set-up.
  sys::Strings symptoms;
  // Files in the attempt's directory: hang evidence, cores, sanitizer reports.
  sys::Strings evidence;
  // For an attempt that tested nothing: the line at which it gave up, and the error of the probe that made
  // it.
  std::string skip_place;
  std::string skip_cause;
  // The programs that were still running at its end, and were killed.
  sys::Strings left_running;
  // The hash of its masked transcript; empty if it has none.
  std::string transcript;
  std::optional<Parting> parting;
  std::vector<Failure> failures;
  std::vector<Check> checks;

  bool operator==(const Attempt&) const = default;
};

bool tested_something(const Attempt& attempt);

// Gives each failure of a check the name and ordinal of the check at its position.
void identify_failures(Attempt& attempt);

// Makes any name safe as one component of a path.
std::string path_component(std::string_view name);
// TOOLCHAIN/BOARD/DIR/STEM/N, under the run directory. It stays there whatever the names hold.
fs::path directory_of(const Attempt& attempt);
inline fs::path log_of(const Attempt& attempt) { return directory_of(attempt) / "gdb.log"; }

}  // namespace model
