#pragma once

#include "model/check.h"

namespace dejagnu {

// One thing that happened in an attempt: a line of the Tcl glue's side file, or of an imported .sum.
struct Record {
  enum class Type {
    line,      // text: one whole message of the .sum, such as "PASS: name" or "ERROR: why"; for a
               // failure, more: its place; rest: its inner place, its pattern, and the outcome that the test
               // gave it, which DejaGnu may have changed
    begin,     // text: the process id of runtest; more: the directory that it works in
    end,       // the file reached its end; text: how many results DejaGnu has counted, if known
    compiled,  // text: the target; more: the complaint, if it failed; rest: loud, quiet or probe, and
               // the site, path, prefix, sources, place and inner place of dejagnu::Compile
    probed,    // text: a capability probe that asked a tool; more: its answer; rest: its second answer
    debugger,  // text: the command line of a debugger that starts
    command,   // text: sent to the debugger
    answer,    // text: sent to the debugger in answer to its question
    lock,      // text: the name of a lock that the attempt now waits for
    unlock,    // text: the name of a lock
    skipped,   // text: the place at which the file gave up before any other result; more: what the tool said
               // whose failed probe made it
  };

  Type type = Type::line;
  std::string text;
  std::string more;
  // How much of the log had been written; for a result, up to its own line. 0 if unknown.
  size_t log_offset = 0;
  sys::Strings rest;
};
constexpr auto names_of(Record::Type /*tag*/) {
  return std::array{"line",    "begin",  "end",  "compiled", "probed", "debugger",
                    "command", "answer", "lock", "unlock",   "skipped"};
}

// The side file's name in an attempt's directory.
inline constexpr std::string_view kRecordsFile = "dejaroc.records";
inline constexpr std::string_view kGpuLock = "gpu-parallel.lock";

// Any text on one line, and back, as the glue writes a field.
std::string escape(std::string text);
std::string unescape(std::string_view field);

// Nothing if the line is no record.
std::optional<Record> parse_record(std::string_view line);

struct ResultLine {
  model::Outcome outcome;
  // With its file prefix, if it has one.
  std::string_view name;
};

// Reads "FAIL: name".
std::optional<ResultLine> parse_result(std::string_view message);

}  // namespace dejagnu
