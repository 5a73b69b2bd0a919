#pragma once

#include "model/expectation.h"

// Changes to the entries of a list. Each leaves them in the one order that files are written in.
namespace xfail {

using Entries = std::vector<model::Expectation>;

// Sorts the entries, their checks and their kinds, and drops repeats.
void put_in_order(Entries& entries);

// An entry that covers the same as an old one takes its place. One that differs from an old one only in its
// checks gives them to that one.
void add_entries(Entries& entries, const Entries& added);

struct Removal {
  // Ids, or files as the entries spell them; failing both, what model::names_file() takes.
  sys::Strings subjects;
  std::string toolchain;
  // With some, only these are taken out of the entries.
  sys::Strings checks;
};
// Throws if a subject or a check is in no entry.
void remove_entries(Entries& entries, const Removal& removal);

struct EntryPart {
  model::Expectation entry;
  // With none, it is the whole entry.
  sys::Strings checks;
};
// An entry that is left with no check goes too, since it would cover the whole file.
void take_out(Entries& entries, const std::vector<EntryPart>& parts);

// For each of `entries`, another of `others` that differs from it only in its checks; or null.
std::vector<const model::Expectation*> twins_among(const Entries& others, const Entries& entries);

struct Change {
  Entries removed;
  Entries added;
};
Change change_between(Entries before, Entries after);

}  // namespace xfail
