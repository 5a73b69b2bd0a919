#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "store/run_index.h"

// A run as a row of `records`, for this folder only. All that grows with the run is in lines "ROLE NUMBER
// JSON", so that a reader parses only the lines that it needs.
namespace store {

enum class Role : char {
  // The number is the id of its check list.
  attempt = 'a',
  baseline = 'b',
  // The number is the place of its list in the run.
  entry = 'e',
  job = 'j',
};

// Compressed run.json, without the plan and the lists' entries.
std::string packed_header(const model::Run& run);
// Gives the check list of each attempt.
CheckListIds write_record(const Database& database, int64_t sequence, const model::Run& run,
                          const std::string& packed_header);

// What a record shares with others.
struct SharedContent {
  std::set<int64_t> check_lists;
  // By hash. Those of its baseline are another run's.
  std::set<std::string> transcripts;
};

// From its `attempts` column.
SharedContent shared_content_in(std::string_view packed_lines);

// `file` is the line's test file or glob, as JSON text with its quotes.
using LineFilter = std::function<bool(Role role, std::string_view file)>;
// With no filter, no line is read. A record of schema 2 has all jobs and entries in its header.
std::optional<model::Run> read_record(const Database& database, const std::string& id,
                                      const LineFilter& wanted);

}  // namespace store
