#pragma once

#include "xfail/list_edits.h"

// Lists in other people's forms.
namespace xfail {

struct ImportedEntries {
  Entries entries;
  // What was left out, a sentence each.
  sys::Strings remarks;
};

// Reads one of our lists, AMD's ignore list, or FAIL lines. Entries from FAIL lines have no reason.
ImportedEntries read_foreign_list(std::string_view text, const std::string& source);

struct ExportedList {
  std::string text;
  // What AMD's form cannot say, a sentence each.
  sys::Strings losses;
};

ExportedList to_ignore_list(const Entries& entries);

}  // namespace xfail
