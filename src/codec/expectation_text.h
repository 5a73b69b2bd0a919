#pragma once

#include "model/expectation.h"

namespace codec {

// The reviewable form of a list.
std::string encode_expectations(const model::ExpectationList& list);

// Reads that form, or AMD's ignore list. People write these files, so an unknown key is an error, and each
// message names the entry. A list with no name of its own is called `fallback_name`.
model::ExpectationList decode_expectations(std::string_view text, std::string_view source,
                                           const std::string& fallback_name);

// Whether the text is in AMD's form.
bool is_ignore_list(std::string_view text, std::string_view source);

// Eight hex digits that depend on what the entry covers, and not on its reason, bug, owner or expiry.
std::string id_of(const model::Expectation& entry);

// What a list's `version` must be.
std::string version_of(const std::vector<model::Expectation>& entries);

// AMD's ignore list: from "Generic", "GCC" or "LLVM" to files.
using IgnoreList = std::vector<std::pair<std::string, sys::Strings>>;
std::string encode_ignore_list(const IgnoreList& list);
// What such a list has under any other key, such as "_comment". It expects nothing.
IgnoreList other_groups(std::string_view text, std::string_view source);

}  // namespace codec
