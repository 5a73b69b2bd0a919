#pragma once

#include "live/history_file.h"

namespace live {

// What the database knows of each job. A run can do without, so there is none if the database is missing
// or stays busy. Throws if the file is not a database of ours.
model::History stored_history(const fs::path& database);

}  // namespace live
