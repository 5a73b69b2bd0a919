#pragma once

#include "model/list_names.h"
#include "model/run.h"
#include "store/expectation_lists.h"

namespace xfail {

using model::kBundledList;
using model::kDefaultList;

// Where --xfail takes a file, "list=NAME" stands for a list in the database.
inline constexpr std::string_view kListPrefix = "list=";
inline constexpr size_t kLargestListFile = 64U << 20U;

// Reads and checks a list's file, ours or AMD's. A file never stands for the database's list `default`,
// which other branches use: one that has that name goes by its file name.
model::ExpectationList read_list_file(const fs::path& path);

struct ChosenLists {
  std::vector<model::ExpectationList> lists;
  // Those that came from files, for the files' own logs.
  store::Versions read_from_files;
};

// The lists that judge a run: the files; or with none, the database's list `default`. For the bundled suite,
// its own list goes with `default`. It only reads.
ChosenLists choose_lists(const std::vector<fs::path>& files, const fs::path& suite, const fs::path& database);
void log_files(const store::Database& database, const ChosenLists& chosen);

// A sentence for each key of an ignore list that names test files and is passed over, such as a misspelt one.
sys::Strings remarks_on_keys(const std::vector<fs::path>& files);

// Puts these lists in place of those that the run was judged by, and stores nothing.
void replace_lists(model::Run& run, const sys::Strings& files, const fs::path& database);

// The newest version. Throws if there is no such list, but `default` is there from the start.
model::ExpectationList stored_list(const fs::path& database, const std::string& name);

}  // namespace xfail
