#include "archive/run_list.h"

#include <algorithm>
#include <optional>

#include "archive/find_run.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "store/unfinished_runs.h"

namespace archive {
namespace {

// Nothing if the directory is gone or damaged, or holds another run by now.
std::optional<model::Run> header_at(const store::Location& location) {
  if (location.directory.empty() || !store::is_run_directory(location.directory)) return std::nullopt;
  try {
    model::Run run = store::read_header(location.directory);
    if (run.id == location.id) return run;
  } catch (const sys::Error&) {
    // One such directory must not hide the other runs.
  }
  return std::nullopt;
}

void describe_tools(ListedRun& listed, const model::Run& run) {
  listed.debugger = run.environment.debugger_version;
  for (const auto& toolchain : run.settings.toolchains) listed.toolchains.push_back(toolchain.name);
}

std::vector<ListedRun> unfinished_runs(const store::Database& database, const std::string& branch) {
  std::vector<ListedRun> runs;
  for (const auto& location : store::unfinished_runs(database)) {
    const auto run = header_at(location);
    if (!run || (!branch.empty() && label_of(*run, "branch") != branch)) continue;
    ListedRun& listed = runs.emplace_back();
    listed.row = {.id = run->id,
                  .origin = run->origin,
                  .started = run->started,
                  .verdict = model::Verdict::incomplete,
                  .host = run->environment.host,
                  .branch = label_of(*run, "branch"),
                  .commit = label_of(*run, "commit"),
                  .pull_request = label_of(*run, "pull_request"),
                  .jobs = static_cast<int>(run->plan.size())};
    listed.unfinished = true;
    listed.directory = as_typed(location.directory);
    describe_tools(listed, *run);
  }
  return runs;
}

std::string latest_id(const store::Database& database) {
  try {
    return store::locate_run(database, "latest", store::Latest::started).id;
  } catch (const store::UnknownRun&) {
    return {};
  }
}

}  // namespace

RunList list_runs(const store::Database& database, const std::string& branch, size_t limit) {
  const store::RunFilter filter{.branch = branch};
  RunList list{unfinished_runs(database, branch)};
  list.total = list.runs.size() + store::count_runs(database, filter);
  for (auto& row : store::list_runs(database, filter, 0, std::min(limit, list.total))) {
    ListedRun& listed = list.runs.emplace_back(ListedRun{std::move(row)});
    if (const auto run = store::load_setup(database, listed.row.id)) describe_tools(listed, *run);
    const auto location = store::locate_run(database, listed.row.id, store::Latest::started);
    if (header_at(location)) listed.directory = as_typed(location.directory);
  }
  std::ranges::stable_sort(list.runs, std::greater(), [](const ListedRun& run) { return run.row.started; });
  list.runs.resize(std::min(limit, list.runs.size()));
  const std::string latest = latest_id(database);
  for (auto& run : list.runs) run.latest = run.row.id == latest;
  return list;
}

}  // namespace archive
