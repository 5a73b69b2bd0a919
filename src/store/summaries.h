#pragma once

#include <cstdint>
#include <string>

#include "store/database.h"

// Keeps a text that was made from a run's whole judgement, so that a page need not judge the run again.
// Another build of dejaroc may judge otherwise, so it finds none. A summary goes with the copy of the run
// that it is of.
namespace store {

struct KeptSummary {
  // Names the stored copy of the run; 0 if there is none.
  int64_t sequence = 0;
  // Empty if this program has kept none.
  std::string text;
};

KeptSummary find_summary(const Database& database, const std::string& id);
// Does nothing if that copy of the run is gone.
void write_summary(const Database& database, int64_t sequence, const std::string& text);
// The same for a reader: it gives up at once if the database is busy, full or read-only.
void offer_summary(const Database& database, int64_t sequence, const std::string& text);

}  // namespace store
