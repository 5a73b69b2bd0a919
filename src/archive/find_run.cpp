#include "archive/find_run.h"

#include "archive/import_results.h"
#include "archive/remote.h"
#include "store/expectation_lists.h"
#include "store/run_directory.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "sys/url.h"

namespace archive {
namespace {

FoundRun from_directory(const fs::path& directory) {
  return {store::read_run_directory(directory), as_typed(fs::canonical(directory))};
}

FoundRun from_sum(const fs::path& sum, const fs::path& database) {
  model::Run run = read_sum_file(sum).run;
  run.labels["sum"] = sum;
  auto list = fs::exists(database) ? store::newest_list(store::Database::for_reading(database), "default")
                                   : std::nullopt;
  if (list) run.expectations.push_back(std::move(*list));
  return {std::move(run)};
}

FoundRun from_database(const store::Database& database, const std::string& name,
                       const store::ComparedRun& compared) {
  if (auto results = store::results_of_branch(database, name, compared)) return {std::move(*results)};
  const auto [id, directory] = store::locate_run(database, name, store::Latest::started, compared);
  if (!directory.empty() && store::is_run_directory(directory)) {
    FoundRun found = from_directory(directory);
    if (found.run.id == id) return found;
  }
  if (auto run = store::load_run(database, id)) return {std::move(*run)};
  sys::fail("run {} never finished, and its directory {} is gone", id, directory);
}

}  // namespace

FoundRun find_run(const std::string& name, const fs::path& database_path,
                  const store::ComparedRun& compared) {
  if (sys::is_http_url(name)) return {download_run(name, compared)};
  if (store::is_run_directory(name)) return from_directory(name);
  if (std::error_code error; !store::is_reserved_name(name) && fs::exists(name, error)) {
    if (fs::is_directory(name)) sys::fail("{} is not a run directory: it has no run.json", name);
    return from_sum(name, database_path);
  }
  try {
    if (fs::exists(database_path))
      return from_database(store::Database::for_reading(database_path), name, compared);
  } catch (const store::UnknownRun& unknown) {
    if (name == store::kPrevious || name == store::kLastGreen)
      sys::fail("{} names no run of {}: {}", name, database_path, unknown.what());
    // A run that was made with another database may still lie in the usual place.
  }
  if (const fs::path usual = fs::path(kDefaultRuns) / name; store::is_run_directory(usual))
    return from_directory(usual);
  if (const auto branch = store::branch_named_by(name))
    sys::fail("{} has no run of the branch {}{}", database_path, *branch,
              compared.configurations.empty()
                  ? ""
                  : " with the same configuration, other than the one being judged");
  if (sys::contains(name, "/") || sys::contains(name, ".sum"))
    sys::fail("there is no file or directory {}", name);
  sys::fail(
      "there is no run \"{}\" in {}; give an id, latest, previous, last-green, branch=NAME, a run directory "
      "or a .sum",
      name, database_path);
}

fs::path as_typed(const fs::path& path) {
  const fs::path relative = fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? fs::absolute(path).lexically_normal() : relative;
}

}  // namespace archive
