#pragma once

#include <string>
#include <string_view>

#include "model/attempt.h"
#include "sys/files.h"

// Cuts a log to size around its failures, with sys::excerpt.
namespace dejagnu {

// The most that is kept of an attempt's log. It is cut once, after its failures have been read from the
// whole, so that the run directory, the database, uploads and pages all have the same lines.
inline constexpr size_t kLongestLog = 16 * sys::kMegabyte;

// Keeps the command and the result line of each of the attempt's failures, and moves their line numbers.
std::string cut_around_failures(std::string_view log, model::Attempt& attempt, size_t limit = kLongestLog);

// For a file whose failures are known only from its own lines. Its line numbers stay true, as far as
// sys::Numbering allows. Empty if it cannot be read.
std::string read_log(const fs::path& path);

// A reply or a report of at most `limit` bytes, with its start, its end and its telling line.
std::string cut_around(std::string_view text, std::string_view telling, size_t limit);

}  // namespace dejagnu
