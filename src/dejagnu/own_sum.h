#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/judgement.h"

// A job's lines in the merged gdb.sum, and the way back. Results are as DejaGnu writes them, on one line
// each. What a result does not show follows it in a NOTE, which other tools pass over:
//
//   UNRESOLVED: gdb.x/a.exp: step
//   NOTE: [crash] Fatal signal: Aborted
//   ERROR: gdb.x/a.exp: [unfinished] stopped at the file timeout of 900 s
namespace dejagnu {

inline constexpr std::string_view kOwnSumMark =
    "NOTE: dejaroc wrote this file, and states the kind of each failure in brackets.";

std::string own_sum_lines(const model::JobResult& job);

// Nothing if the job was not run, and then `job` gets the reason.
std::optional<model::Attempt> read_own_lines(const std::vector<std::string_view>& messages, model::Job& job);

struct StatedFailure {
  std::string_view file;
  model::Failure failure;
};
// Reads the ERROR line of a failure that has no check. It needs no other line, so it survives sorting.
std::optional<StatedFailure> read_stated_failure(std::string_view line);

// A name as the merged gdb.sum shows it. A backslash stays single, as under `make check`.
std::string on_one_line(const std::string& text);

}  // namespace dejagnu
