#pragma once

#include "codec/expectation_text.h"
#include "xfail/list_edits.h"
#include "xfail/result_lines.h"

// Lists in other people's forms.
namespace xfail {

// Reads one of our lists, AMD's ignore list, a whole .sum, or result lines.
ImportedEntries read_foreign_list(std::string_view text, const std::string& source,
                                  Dialect dialect = Dialect::unstated);

struct ExportedList {
  std::string text;
  // What AMD's form cannot say, a sentence each.
  sys::Strings losses;
};

// It ends with the `others`.
ExportedList to_ignore_list(const Entries& entries, const codec::IgnoreList& others = {});

}  // namespace xfail
