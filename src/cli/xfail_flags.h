#pragma once

#include "app/list_upkeep.h"
#include "cli/common_flags.h"

// What the subcommands of xfail share.
namespace cli {

struct ListFlags {
  app::ListPlace given;
  Format format = Format::text;

  // --xfail, --list and --db, which may have defaults; later flags are for the command line only.
  void declare(Flags& flags);
  // A --list that was typed wins over a file that only a default names.
  app::ListPlace place(const Flags& flags) const;
};

// "the list default", or its file.
std::string title_of(const app::ListPlace& place);
// "1 entry", "2 entries".
std::string entry_count(size_t count);
// "Wrote FILE: version ..., 3 entries."
std::string outcome_line(const app::ListPlace& place, const model::ListVersion& step, app::Saving saving);

// The subcommands that change a list.
void add_xfail_add(Flags& xfail);
void add_xfail_remove(Flags& xfail);
void add_xfail_accept(Flags& xfail);
void add_xfail_import(Flags& xfail);

}  // namespace cli
