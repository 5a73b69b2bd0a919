#pragma once

#include <string_view>

#include "xfail/line_entry.h"
#include "xfail/list_edits.h"

namespace xfail {

struct ImportedEntries {
  Entries entries;
  // What was left out or may be misread, a sentence each.
  sys::Strings remarks;
};

// Reads a list of result lines, with all that GCC's manifests may have besides: attributes, comments,
// "Running" lines, @remove, and @include of files beside `source`. The entries have no reason.
ImportedEntries read_result_lines(std::string_view text, const fs::path& source, Dialect dialect);

}  // namespace xfail
