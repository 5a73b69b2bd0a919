#include "store/run_names.h"

#include "store/earlier_runs.h"
#include "store/sql.h"

namespace store {
namespace {

Location location_in(const Query& row) { return {row.bytes(0), row.bytes(1)}; }

Location among_the_newest(const Database& database, std::string_view name, Latest latest) {
  Query newest(
      database,
      latest == Latest::started
          ? "SELECT id, directory FROM locations WHERE origin != 'repro' AND (NOT ? OR EXISTS (SELECT 1 "
            "FROM runs WHERE id = locations.id AND verdict = 'pass')) ORDER BY seq DESC LIMIT 1 OFFSET ?"
          : "SELECT id, directory FROM runs JOIN locations USING (id) WHERE pull_request = '' AND "
            "runs.origin != 'repro' AND (NOT ? OR verdict = 'pass') "
            "ORDER BY started DESC, runs.seq DESC LIMIT 1 OFFSET ?",
      name == kLastGreen, name == kPrevious);
  if (newest.next()) return location_in(newest);
  sys::fail<UnknownRun>("there is no {}{}",
                        name == kLastGreen  ? "green run yet"
                        : name == kPrevious ? "run before the latest"
                                            : "run yet",
                        latest == Latest::started ? "" : ", pull requests and repros aside");
}

std::string before(const Database& database, std::string_view name, const ComparedRun& compared) {
  const bool green = name == kLastGreen;
  if (auto id = earlier_run(database, compared, green ? Wanted::green : Wanted::any)) return std::move(*id);
  sys::fail<UnknownRun>("there is no earlier {}run with the same toolchain, board, flags and kind of GPU",
                        green ? "green " : "");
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

bool is_reserved_name(std::string_view name) {
  return name == "latest" || name == kPrevious || name == kLastGreen;
}

bool is_relative_name(std::string_view name) {
  return name == kPrevious || name == kLastGreen || branch_named_by(name);
}

Location locate_run(const Database& database, const std::string& name, Latest latest,
                    const ComparedRun& compared) {
  if (is_reserved_name(name)) {
    // With no id, only the configurations are given, and no run to come before.
    if (!is_relative_name(name) || compared.id.empty()) return among_the_newest(database, name, latest);
    return locate_run(database, before(database, name, compared), latest);
  }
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
