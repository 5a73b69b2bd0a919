#pragma once

#include <string>

#include "sys/text.h"

// What a user may type for a test file. Every command asks here.
namespace model {

// The text is the file's path or the end of it, with or without ".exp"; or its directory, or a glob.
bool names_file(const std::string& typed, const std::string& file);

// Those of `known` that the text names. A whole path names only that file. With no other fit, the text may
// also be a longer path that ends in a file's.
sys::Strings files_named(const std::string& typed, const sys::Strings& known);

// Throws, with the files, if the text fits several and is no directory or glob.
void refuse_ambiguous(const std::string& typed, const sys::Strings& files);

}  // namespace model
