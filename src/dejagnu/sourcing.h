#pragma once

#include "sys/text.h"

namespace dejagnu {

// What a Tcl file may pull in, as far as its text shows.
struct Sourcing {
  // The last component of each Tcl file name that it mentions outside comments, and absolute paths whole.
  sys::Strings names;
  // Those of them that it certainly sources.
  sys::Strings sourced;
  // It sources a file whose name is only known when it runs.
  bool unknown = false;
};

Sourcing scan_sourcing(std::string_view tcl);

}  // namespace dejagnu
