#pragma once

#include "model/expectation.h"
#include "store/database.h"

namespace app {

// Reads and checks a list's file, ours or AMD's.
model::ExpectationList read_list_file(const fs::path& path);

// The lists that judge a run: the files, each stored as a version; or with none, the database's list
// `default`, and for the bundled suite its own list too.
std::vector<model::ExpectationList> choose_lists(const std::vector<fs::path>& files, const fs::path& suite,
                                                 const store::Database& database);

}  // namespace app
