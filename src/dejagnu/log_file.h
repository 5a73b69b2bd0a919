#pragma once

#include <map>

#include "dejagnu/record.h"
#include "dejagnu/sum_file.h"

// What the .log beside an imported .sum adds to it.
namespace dejagnu {

// The log of each test file, by board_name and by the file's name in the suite. A file that ran twice has
// two.
using LogSections = std::map<std::pair<std::string, std::string_view>, std::vector<std::string_view>>;
LogSections split_log(std::string_view log, std::string_view tool);

// The seconds of "testcase PATH completed in N seconds", the only proof that a file reached its end.
std::optional<int> completion_in(std::string_view log);

// One file's messages as records that point into its log, which may be empty. A parallel `make check` sorts
// the lines of the .sum and drops compilers' complaints; the log gives back the order, and those.
std::vector<Record> records_of(const std::vector<std::string_view>& messages, std::string_view log);

// What GDB's suite most often says that its compiler is: "gcc 12.2.0", "clang 14.0.6". May be empty.
std::string compiler_in(std::string_view log);
// The "GNU gdb" line that follows the Summary. May be empty.
std::string_view debugger_in(std::string_view log);
// The directory that holds the outputs/ of GDB's suite. May be empty.
std::string_view build_directory_in(std::string_view text);

}  // namespace dejagnu
