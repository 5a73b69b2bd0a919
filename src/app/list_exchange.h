#pragma once

#include "judge/list_edits.h"

// Lists in other people's forms.
namespace app {

struct Imported {
  judge::Entries entries;
  // What was left out, a sentence each.
  sys::Strings remarks;
};

// Reads one of our lists, AMD's ignore list, or FAIL lines. Entries from FAIL lines have no reason.
Imported read_foreign_list(std::string_view text, const std::string& source);

struct Exported {
  std::string text;
  // What AMD's form cannot say, a sentence each.
  sys::Strings losses;
};

Exported to_ignore_list(const judge::Entries& entries);

}  // namespace app
