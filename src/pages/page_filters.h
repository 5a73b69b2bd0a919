#pragma once

#include "codec/json.h"

namespace pages {

// What a template may do to a value. Null stays null, so a section on it stays false.
//
//   any         whether a number is not 0, or a list or an object not empty
//   is:WORD     whether it is that word
//   count       the size of a list
//   of:NOUN     "1 job", "2 jobs"
//   items       an object as a list of {key, value}
//   reverse     a list, backwards
//   first:N     the first N of a list
//   after:N     the rest
//   number      "28,000"
//   percent     a share from 0 to 1 as "0.4%" or "12%"
//   duration    seconds as "3 min 5 s"
//   span        seconds, roughly: "3 days"
//   time, day   a time in ISO 8601 as "2026-12-25 11:14 UTC" or "12-25 11:14"
//   short       a commit as its first digits
//   stem        a glob up to its first wildcard
//   query       percent-encoded
//   http        itself if it is an http(s) URL, else null
//   lines       itself; as the last filter, it keeps its line breaks
//   plot:KEY    the geometry of a bar chart of that key, for a list of runs that has the newest first
codec::Json filtered(const codec::Json& value, std::string_view filter);

}  // namespace pages
