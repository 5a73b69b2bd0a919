#pragma once

#include "flags/common_flags.h"
#include "xfail/list_upkeep.h"

// What the subcommands of xfail share.
namespace cli {

struct ListFlags {
  xfail::ListPlace given;
  sys::Strings files;
  fs::path suite;
  flags::Format format = flags::Format::text;

  // --xfail, --list, --db and --testsuite, which may have defaults; later flags are for the command line
  // only.
  void declare(flags::Flags& flags);
  // A --list that was typed wins over a file that only a default names, and any --list over the file of
  // [run].
  xfail::ListPlace place(const flags::Flags& flags) const;
  // Warns of the entries that have no file in the suite, and returns their files. Without --testsuite, the
  // suite is that of the last run which the list judged.
  sys::Strings warn_of_missing_files(const model::ExpectationList& list) const;
};

// "the list default", or its file.
std::string title_of(const xfail::ListPlace& place);
// "1 entry", "2 entries".
std::string entry_count(size_t count);
// "Wrote FILE: version ..., 3 entries."
std::string outcome_line(const xfail::ListPlace& place, const model::ListVersion& step,
                         xfail::SaveMode saving);

// The subcommands that change a list.
void add_xfail_add(flags::Flags& xfail);
void add_xfail_remove(flags::Flags& xfail);
void add_xfail_accept(flags::Flags& xfail);
void add_xfail_import(flags::Flags& xfail);

}  // namespace cli
