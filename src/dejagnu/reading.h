#pragma once

#include <span>

#include "dejagnu/record.h"
#include "model/attempt.h"

namespace dejagnu {

// A directory that differs from run to run, and what stands for it in names and causes.
struct Mask {
  std::string directory;
  std::string placeholder;
};

// How GDB's suite begins the message that holds a compiler's complaint.
inline constexpr std::string_view kCompileFailed = "gdb compile failed, ";

inline constexpr std::string_view kDebuggerGone = "GDB process no longer exists";
inline constexpr std::string_view kTclErrorSourcing = "tcl error sourcing";
// The cause of the crash that a core file in the suite's working directory stands for.
inline constexpr const char* kUnexpectedCore = "a process left an unexpected core file";

std::string apply_masks(std::string_view text, const std::vector<Mask>& masks);
// A result's name without the "DIR/FILE.exp: " that GDB's suite puts before it.
std::string_view without_file_prefix(std::string_view name, std::string_view file);
bool says_timeout(std::string_view name);
// These two take the text after "ERROR: ". An echo is what the suite says while it still tries to use a
// debugger that is gone.
bool says_debugger_is_gone(std::string_view error);
bool is_echo_of_crash(std::string_view error);
// Whether this is the name of the result with which DejaGnu follows a Tcl error.
bool is_echo_of_tcl_error(std::string_view name);

// Fills the attempt's checks, failures, notes and `complete` from the records of its one file. Only records
// create failures; the log explains them, and may be empty. A live run and an import both come through here.
// The caller adds the `unfinished` failure, since only it knows what happened to the process.
void read_records(std::span<const Record> records, std::string_view log, const std::vector<Mask>& masks,
                  model::Attempt& attempt);

}  // namespace dejagnu
