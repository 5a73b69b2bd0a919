#pragma once

#include <string>

#include "model/judgement.h"

// Why a job went as it did, in the blocks that every kind of report shows. Texts here are still raw bytes.
// Each line of a log or a test stands behind a label or a bar, so that it cannot pass for one of ours.
namespace report {

inline constexpr size_t kAllLines = 1000;

// gdb.base/own.exp:4  print sizeof (count)
//   expected   = 8
//   got       $2 = 4
//   last good $2 = 8        (run 6581f03b, GDB 13.1)
//
// A part that is longer than `most_lines` keeps those around the line that says what happened, or else
// around the first that differs from the last good reply.
std::string explanation(const model::Failure& failure, size_t most_lines = kAllLines);

// The same as it stood in the log, with no labels.
std::string exchange_text(const model::Failure& failure);

// What the job's own failures do not show: where it first differs from its last good run, its racy checks, or
// where and why it gave up. Empty if there is nothing to add.
std::string job_explanation(const model::JobResult& job, size_t most_lines = kAllLines);

// The attempt that the job's shown failures belong to, or else the one that was cut off. Null if it has none.
const model::Attempt* shown_attempt(const model::JobResult& job);

struct Place {
  std::string file;
  // 0 if it is unknown.
  int line = 0;
};
// The line of the test file that a report about the job should point at.
Place place_of(const model::JobResult& job);

// Makes a block printable, and puts `margin` before each line.
std::string indented(std::string_view block, std::string_view margin);

}  // namespace report
