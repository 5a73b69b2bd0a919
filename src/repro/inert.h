#pragma once

#include <string>

// What may be taken from a run that came from elsewhere. Each is an allow-list of things that can name no
// program, library or file; whatever is not on it is not inert.
namespace repro {

// One word, such as -O2, -gdwarf-4 or -m32.
bool is_inert_compiler_flag(const std::string& flag);
bool is_inert_runtest_argument(const std::string& argument);
// Whether a variable of this name can be inert at all, and whether it is with this value.
bool can_be_inert(const std::string& name);
bool is_inert_variable(const std::string& name, const std::string& value);
// A plain name, and after slashes only inert flags: "unix/-m32".
bool is_inert_board(const std::string& board);
// A .exp file below the suite's directory, which runtest cannot take for an option or a setting.
bool is_inert_test_file(const std::string& file);
void require_inert_test_file(const std::string& file);

}  // namespace repro
