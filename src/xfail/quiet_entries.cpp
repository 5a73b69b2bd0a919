#include "xfail/quiet_entries.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "codec/expectation_text.h"
#include "judge/matcher.h"
#include "store/dashboard.h"
#include "store/expectation_uses.h"
#include "store/runs.h"
#include "store/search.h"
#include "xfail/usage_survey.h"

namespace xfail {
namespace {

constexpr int kQuietRuns = 10;
constexpr size_t kRunsRead = 20;

std::set<std::string> files_of(const store::Database& database, const model::ExpectationList& list) {
  std::set<std::string> files;
  std::set<std::string> globs;
  for (const auto& entry : list.entries) (judge::is_glob(entry.file) ? globs : files).insert(entry.file);
  for (const auto& file : store::search_files(database, "")) {
    if (sys::any_glob_matches(globs, file)) files.insert(file);
  }
  return files;
}

}  // namespace

std::map<std::string, int> quiet_runs(const store::Database& database, model::ExpectationList list) {
  const auto runs = store::list_runs(database, {.side_runs = false}, 0, kRunsRead);
  if (runs.empty()) return {};
  // Most entries matched in the newest run, and their files need not be read.
  const auto matches = store::last_matches(database);
  std::erase_if(list.entries, [&](const model::Expectation& entry) {
    const auto match = matches.find(codec::id_of(entry));
    return match != matches.end() && match->second.run == runs[0].id;
  });
  const std::set<std::string> files = files_of(database, list);
  UsageSurvey survey(std::move(list), kQuietRuns);
  for (const store::RunRow& run : runs) {
    if (survey.undecided() == 0) break;
    if (auto part = store::load_part(database, run.id, files, store::Entries::applying))
      survey.see(std::move(*part));
  }
  std::map<std::string, int> quiet;
  for (const auto& [entry, checks] : survey.unused()) {
    if (checks.empty()) quiet[codec::id_of(entry)] = kQuietRuns;
  }
  for (const auto& [part, count] : survey.waiting()) {
    if (part.checks.empty()) quiet[codec::id_of(part.entry)] = count;
  }
  return quiet;
}

bool is_stale(const model::Expectation& entry, int quiet_runs) {
  return quiet_runs >= (entry.expect == model::Expect::flaky ? kQuietRuns : 1);
}

}  // namespace xfail
