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

Location newest_on_branch(const Database& database, const std::string& branch) {
  Query newest(database,
               "SELECT id, directory FROM runs JOIN locations USING (id) WHERE branch = ? AND "
               "pull_request = '' AND runs.origin != 'repro' ORDER BY started DESC, runs.seq DESC LIMIT 1",
               branch);
  if (!newest.next()) sys::fail<UnknownRun>("there is no run of the branch {}", branch);
  return location_in(newest);
}

}  // namespace

std::optional<std::string> branch_named_by(std::string_view name) {
  constexpr std::string_view kPrefix = "branch=";
  return name.starts_with(kPrefix) ? std::optional(std::string(name.substr(kPrefix.size()))) : std::nullopt;
}

std::optional<model::Run> results_of_branch(const Database& database, const std::string& name,
                                            const ComparedRun& compared) {
  const auto branch = branch_named_by(name);
  if (!branch || compared.configurations.empty()) return std::nullopt;
  auto results = earlier_results(database, compared, {.branch = branch});
  if (!results)
    sys::fail<UnknownRun>("there is no other run of the branch {} with the same configuration", *branch);
  return results;
}

Location locate_run(const Database& database, const std::string& name, Latest latest) {
  if (name == "latest") return latest_run(database, latest);
  if (const auto branch = branch_named_by(name)) return newest_on_branch(database, *branch);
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
