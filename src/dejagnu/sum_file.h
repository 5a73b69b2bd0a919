#pragma once

#include "model/attempt.h"

// The structure of a .sum that some other runtest wrote. All views point into its text.
namespace dejagnu {

// The part of a .sum that one test file wrote on one board.
struct SumSection {
  std::string_view board;
  // As its Running line has it, or as its results' prefix does where there is none.
  std::string_view path;
  // Results, errors, warnings and compilers' complaints, each with the lines that continue it.
  std::vector<std::string_view> messages;
};

struct SumFile {
  // It has a heading, a result or a Summary.
  bool recognised = false;
  // dejaroc wrote it, as own_sum.h describes.
  bool is_own = false;
  std::string_view tool;
  // The "Test run by USER on DATE" line.
  std::string_view heading;
  std::string_view target;
  // "PATH version 16.3 ARGUMENTS", which follows the Summary.
  std::string_view version_line;
  std::vector<SumSection> sections;
  // No Summary of the whole follows the last section.
  bool cut_off = false;
  // Nor does one of its board.
  bool last_section_open = false;
  // What the Summary counts as "unexpected core files". It does not say whose they are.
  int cores = 0;
  // Where a Summary and the lines above it differ, a sentence each.
  sys::Strings disagreements;
};

// Stands for the file of results that name none.
inline constexpr std::string_view kUnnamedFile = "unnamed.exp";

SumFile parse_sum(std::string_view text);

// The PATH of "Running PATH ...", or the BOARD of "Running target BOARD".
std::optional<std::string_view> running_file(std::string_view line);
std::optional<std::string_view> running_board(std::string_view line);

// One spelling for a board: to DejaGnu, "unix//-m32/" is "unix/-m32".
std::string board_name(std::string_view written);

// The part of a path that lies under the suite: "gdb.base/break.exp".
std::string_view file_in_suite(std::string_view path, std::string_view tool);

}  // namespace dejagnu
