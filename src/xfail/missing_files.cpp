#include "xfail/missing_files.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "judge/conditions.h"
#include "judge/matcher.h"
#include "judge/text_index.h"
#include "store/expectation_uses.h"
#include "store/runs.h"
#include "sys/machine.h"
#include "xfail/expectations.h"

namespace xfail {
namespace {

bool has_suite(const model::Run& run) {
  std::error_code error;
  return run.origin != model::Origin::import && run.settings.is_dejagnu() &&
         fs::is_directory(run.settings.suite, error);
}

// Those that fit no test file of the suite.
std::set<std::string> unfitting(const sys::Strings& globs, const fs::path& suite) {
  std::set<std::string> left(globs.begin(), globs.end());
  std::vector<judge::TextIndex::Item> items;
  for (size_t i = 0; i < globs.size(); ++i) items.push_back({i, judge::clue_of_glob(globs[i])});
  const judge::TextIndex index(items);
  std::error_code error;
  const auto options =
      fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink;
  // Links may lead in circles.
  constexpr int kDeepest = 4;
  for (fs::recursive_directory_iterator walk(suite, options, error), end; !left.empty() && walk != end;
       walk.increment(error)) {
    if (walk.depth() >= kDeepest) walk.disable_recursion_pending();
    if (walk->path().extension() != ".exp") continue;
    const std::string file = walk->path().lexically_relative(suite);
    for (const size_t place : index.candidates(file)) {
      if (sys::glob_matches(globs[place], file)) left.erase(globs[place]);
    }
  }
  return error ? std::set<std::string>() : left;
}

// These serve several versions of GDB's suite, and are not the user's to mend.
bool is_shipped(const model::ExpectationList& list) {
  return (list.name == "clang" || list.name == "rocgdb-skips") &&
         list.version == read_list_file(sys::data_directory() / "xfail" / (list.name + ".json")).version;
}

}  // namespace

sys::Strings files_missing_from(const fs::path& suite, const Entries& entries) {
  std::set<std::string> files;
  for (const auto& entry : entries) files.insert(entry.file);
  sys::Strings globs;
  std::set<std::string> missing;
  for (const auto& file : files) {
    // The debug agent's suite is a Python script, and lies elsewhere.
    if (file.ends_with(".py")) continue;
    std::error_code error;
    if (judge::is_glob(file)) {
      globs.push_back(file);
    } else if (!file.ends_with(".exp") || file.starts_with('/') ||
               !fs::is_regular_file(suite / file, error)) {
      missing.insert(file);
    }
  }
  missing.merge(unfitting(globs, suite));
  return {missing.begin(), missing.end()};
}

void note_missing_files(model::Run& run) {
  run.missing_files.clear();
  if (!has_suite(run)) return;
  std::map<std::pair<std::string, std::string>, judge::Circumstances> configurations;
  for (const auto& job : run.plan)
    configurations.try_emplace({job.key.toolchain, job.key.board}, run, job.key);
  Entries holding;
  for (const auto& list : run.expectations) {
    if (is_shipped(list)) continue;
    for (const auto& entry : list.entries) {
      if (std::ranges::any_of(configurations,
                              [&](auto& one) { return one.second.unmet(entry.when).empty(); }))
        holding.push_back({.file = entry.file});
    }
  }
  run.missing_files = files_missing_from(run.settings.suite, holding);
}

fs::path suite_last_judged_by(const fs::path& database_path, const std::string& list) {
  if (!fs::exists(database_path)) return {};
  try {
    const auto database = store::Database::for_reading(database_path);
    const auto carriers = store::last_carriers(database);
    const auto carrier = carriers.find(list);
    const auto run =
        carrier == carriers.end() ? std::nullopt : store::load_setup(database, carrier->second.run);
    return run && has_suite(*run) ? run->settings.suite : fs::path();
  } catch (const std::runtime_error&) {
    // A list's file can be read whatever state the database is in.
    return {};
  }
}

}  // namespace xfail
