#include "store/run_names.h"

#include "store/sql.h"

namespace store {
namespace {

Location location_in(const Query& row) { return {row.bytes(0), row.bytes(1)}; }

Location latest_run(const Database& database, Latest latest) {
  Query newest(database,
               latest == Latest::started
                   ? "SELECT id, directory FROM locations WHERE origin != 'repro' ORDER BY seq DESC LIMIT 1"
                   : "SELECT id, directory FROM runs JOIN locations USING (id) WHERE pull_request = '' AND "
                     "runs.origin != 'repro' ORDER BY started DESC, runs.seq DESC LIMIT 1");
  if (newest.next()) return location_in(newest);
  sys::fail<UnknownRun>("there is no run yet{}",
                        latest == Latest::started ? "" : ", pull requests and repros aside");
}

std::optional<Location> newest_on_branch(const Database& database, const std::string& branch,
                                         const std::vector<model::Configuration>& configurations) {
  Query runs(database,
             "SELECT id, directory, runs.seq FROM runs JOIN locations USING (id) WHERE branch = ? AND "
             "pull_request = '' AND runs.origin != 'repro' ORDER BY started DESC, runs.seq DESC",
             branch);
  Query having(database,
               "SELECT 1 FROM run_configurations JOIN configurations ON configuration = id WHERE run = ? AND "
               "toolchain = ? AND board = ? AND flags = ? AND check_type = ? AND gpu = ?");
  while (runs.next()) {
    const bool comparable = std::ranges::all_of(configurations, [&](const auto& wanted) {
      return having
          .with(runs.integer(2), wanted.toolchain, wanted.board, wanted.flags, wanted.check_type, wanted.gpu)
          .single()
          .has_value();
    });
    if (comparable) return location_in(runs);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> branch_named_by(std::string_view name) {
  constexpr std::string_view kPrefix = "branch=";
  return name.starts_with(kPrefix) ? std::optional(std::string(name.substr(kPrefix.size()))) : std::nullopt;
}

Location locate_run(const Database& database, const std::string& name, Latest latest,
                    const std::vector<model::Configuration>& configurations) {
  if (name == "latest") return latest_run(database, latest);
  if (const auto branch = branch_named_by(name)) {
    if (const auto found = newest_on_branch(database, *branch, configurations)) return *found;
    sys::fail<UnknownRun>("there is no run of the branch {}{}", *branch,
                          configurations.empty() ? "" : " with the same configuration");
  }
  if (Query exact(database, "SELECT id, directory FROM locations WHERE id = ?", name); exact.next())
    return location_in(exact);
  Query named(database,
              "SELECT id, directory FROM locations WHERE length(?1) >= 4 AND "
              "?1 IN (substr(id, 1, length(?1)), substr(id, -length(?1))) LIMIT 2",
              name);
  if (!named.next()) sys::fail<UnknownRun>("there is no run \"{}\"", name);
  Location found = location_in(named);
  if (named.next()) sys::fail("\"{}\" fits several runs, such as {} and {}", name, found.id, named.bytes(0));
  return found;
}

}  // namespace store
