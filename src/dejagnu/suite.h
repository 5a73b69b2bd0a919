#pragma once

#include "model/run.h"

namespace dejagnu {

// Throws unless the directory is a GDB-style suite.
void require_suite(const fs::path& suite);

// The files that the items name, relative to the suite, sorted and each once. An item is a .exp file, a
// directory (not its subdirectories), a glob, or a file's short name as model::files_named takes it. One that
// names nothing, or is ambiguous, is an error.
sys::Strings select_files(const fs::path& suite, const sys::Strings& items);

// The suite's gdb.* directories that hold test files.
sys::Strings test_directories(const fs::path& suite);
// gdb.rocm and gdb.dwarf2, where the suite has them; else all of its test directories.
sys::Strings default_selection(const fs::path& suite);

// Globs for every file that the items stand for, also those that the suite does not have. No items means the
// default selection.
sys::Strings scope_of(const fs::path& suite, const sys::Strings& items);

// A hash of the file, and of those beside it that it sources.
std::string text_hash(const fs::path& suite, const std::string& file);

// Takes --ignore out of runtest's arguments, and the files that it names out of `files`. Refuses a test file
// among the arguments, which would run inside every job.
void apply_ignored(sys::Strings& runtest_args, sys::Strings& files);

// Takes --target_board out of runtest's arguments, and returns its boards, with {a,b} variants spelled out.
sys::Strings take_boards(sys::Strings& runtest_args, const sys::Strings& otherwise = {"unix"});

}  // namespace dejagnu
