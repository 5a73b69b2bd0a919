#include "archive/find_run.h"

#include "archive/import_results.h"
#include "archive/remote.h"
#include "store/expectation_lists.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "sys/url.h"

namespace archive {
namespace {

constexpr std::string_view kBranch = "branch=";

FoundRun from_directory(const fs::path& directory) {
  return {store::read_run_directory(directory), as_typed(fs::canonical(directory))};
}

FoundRun from_sum(const fs::path& sum, const fs::path& database) {
  model::Run run = read_sum_file(sum).run;
  run.labels["sum"] = sum;
  auto list = fs::exists(database) ? store::newest_list(store::Database(database), "default") : std::nullopt;
  if (list) run.expectations.push_back(std::move(*list));
  return {std::move(run)};
}

std::optional<store::Location> look_up(const store::Database& database, const std::string& name,
                                       const std::vector<model::Configuration>& configurations) {
  if (name == "latest") return store::latest_run(database);
  if (name.starts_with(kBranch))
    return store::newest_on_branch(database, name.substr(kBranch.size()), configurations);
  const auto found = store::runs_named(database, name);
  if (found.size() > 1)
    sys::fail("\"{}\" fits several runs, such as {} and {}", name, found[0].id, found[1].id);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

}  // namespace

FoundRun find_run(const std::string& name, const fs::path& database_path,
                  const std::vector<model::Configuration>& configurations) {
  if (sys::is_http_url(name)) return {download_run(name, configurations)};
  if (store::is_run_directory(name)) return from_directory(name);
  if (std::error_code error; name != "latest" && fs::exists(name, error)) {
    if (fs::is_directory(name)) sys::fail("{} is not a run directory: it has no run.json", name);
    return from_sum(name, database_path);
  }
  if (fs::exists(database_path)) {
    const store::Database database(database_path);
    if (const auto location = look_up(database, name, configurations)) {
      if (!location->directory.empty() && store::is_run_directory(location->directory)) {
        FoundRun found = from_directory(location->directory);
        if (found.run.id == location->id) return found;
      }
      if (auto run = store::load_run(database, location->id)) return {std::move(*run)};
      sys::fail("run {} never finished, and its directory {} is gone", location->id, location->directory);
    }
  }
  if (const fs::path usual = fs::path(kDefaultRuns) / name; store::is_run_directory(usual))
    return from_directory(usual);
  if (name.starts_with(kBranch)) {
    sys::fail("{} has no run of the branch {} with the same configuration", database_path,
              name.substr(kBranch.size()));
  }
  if (sys::contains(name, "/") || sys::contains(name, ".sum"))
    sys::fail("there is no file or directory {}", name);
  sys::fail("there is no run \"{}\" in {}; give an id, latest, branch=NAME, a run directory or a .sum", name,
            database_path);
}

fs::path as_typed(const fs::path& path) {
  const fs::path relative = fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? fs::absolute(path).lexically_normal() : relative;
}

}  // namespace archive
