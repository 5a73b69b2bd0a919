#include "store/earlier_runs.h"

#include <algorithm>
#include <climits>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "model/judgement.h"
#include "store/sql.h"

namespace store {
namespace {

using model::Status;

// A job that never went well, or that is new, must not cost the reading of every run.
constexpr int kLookBack = 200;

enum class Branch { own, base, any };

// The part of a stored run under one configuration.
struct Part {
  int64_t configuration = 0;
  const model::Configuration* compared = nullptr;
  bool is_green = false;
};

using Fits = std::function<bool(int64_t run, const std::vector<Part>& parts)>;

// For each stored configuration that may be compared, by its id, the compared run's own.
std::map<int64_t, const model::Configuration*> counterparts(const Database& database,
                                                            const ComparedRun& compared, Likeness likeness,
                                                            Branch branch) {
  std::map<int64_t, const model::Configuration*> found;
  Query stored(database,
               "SELECT id FROM configurations WHERE toolchain = ? AND board = ? AND "
               "(flags = ? AND check_type = ? AND gpu = ?) = ? AND (? OR branch = ?)");
  for (const auto& own : compared.configurations) {
    stored.with(own.toolchain, own.board, own.flags, own.check_type, own.gpu,
                likeness == Likeness::same_configuration, branch == Branch::any,
                branch == Branch::own ? own.branch : compared.base_branch);
    while (stored.next()) found[stored.integer(0)] = &own;
  }
  return found;
}

std::optional<std::string> nearest(const Database& database, const ComparedRun& compared, Likeness likeness,
                                   int most_runs, const Fits& fits) {
  const Snapshot snapshot(database);
  // Shards that are merged again start at the same time. So may imports, which then keep their order.
  Query runs(
      database,
      "SELECT seq, id FROM runs WHERE started <= ?2 AND id != ?1 AND origin != 'repro' AND "
      "pull_request IN ('', ?3) AND (started < ?2 OR (origin = 'import' AND "
      "seq < coalesce((SELECT seq FROM runs WHERE id = ?1), seq + 1))) ORDER BY started DESC, seq DESC");
  Query stored(database, "SELECT configuration, verdict = 'pass' FROM run_configurations WHERE run = ?");
  for (const Branch branch : {Branch::own, Branch::base, Branch::any}) {
    const auto ids = counterparts(database, compared, likeness, branch);
    if (ids.empty() || (branch == Branch::base && compared.base_branch.empty())) continue;
    runs.with(compared.id, compared.started, branch == Branch::own ? compared.pull_request : "");
    for (int seen = 0; seen < most_runs && runs.next();) {
      std::vector<Part> parts;
      for (stored.with(runs.integer(0)); stored.next();) {
        if (const auto id = ids.find(stored.integer(0)); id != ids.end())
          parts.push_back({id->first, id->second, stored.integer(1) != 0});
      }
      if (parts.empty()) continue;
      if (fits(runs.integer(0), parts)) return runs.bytes(1);
      ++seen;
    }
  }
  return std::nullopt;
}

bool is_under(const model::JobKey& job, const model::Configuration& configuration) {
  return job.toolchain == configuration.toolchain && job.board == configuration.board;
}

}  // namespace

std::optional<std::string> earlier_run(const Database& database, const ComparedRun& compared, Wanted wanted,
                                       Likeness likeness) {
  const auto is_wanted = [&](int64_t /*run*/, const std::vector<Part>& parts) {
    return wanted == Wanted::any || std::ranges::all_of(parts, &Part::is_green);
  };
  std::map<int64_t, std::vector<const model::JobKey*>> known_files;
  Query file_id(database, "SELECT id FROM files WHERE name = ?");
  for (const auto& job : compared.jobs) {
    if (const auto id = file_id.with(job.file).single()) known_files[*id].push_back(&job);
  }
  Query decided(
      database,
      "SELECT 1 FROM results WHERE run = ? AND file = ? AND configuration = ? AND status NOT IN (?, ?)");
  // Under --fail-on new, a job may fail in a green run.
  const Status unwanted = wanted == Wanted::green ? Status::failed : Status::not_run;
  const auto shares_a_job = [&](int64_t run, const std::vector<Part>& parts) {
    if (!is_wanted(run, parts)) return false;
    for (const auto& [file, jobs] : known_files) {
      for (const Part& part : parts) {
        if (std::ranges::any_of(jobs, [&](auto* job) { return is_under(*job, *part.compared); }) &&
            decided.with(run, file, part.configuration, Status::not_run, unwanted).single())
          return true;
      }
    }
    return false;
  };
  const auto sharing =
      known_files.empty() ? std::nullopt : nearest(database, compared, likeness, kLookBack, shares_a_job);
  return sharing ? sharing : nearest(database, compared, likeness, INT_MAX, is_wanted);
}

bool passed_any(const Database& database, const std::string& run, const std::set<model::JobKey>& jobs) {
  Query result(database,
               "SELECT 1 FROM results JOIN configurations ON configuration = configurations.id WHERE run = "
               "(SELECT seq FROM runs WHERE id = ?) AND file = (SELECT id FROM files WHERE name = ?) AND "
               "toolchain = ? AND board = ? AND status NOT IN (?, ?, ?)");
  return std::ranges::any_of(jobs, [&](const model::JobKey& job) {
    return result
        .with(run, job.file, job.toolchain, job.board, Status::not_run, Status::skipped, Status::failed)
        .single()
        .has_value();
  });
}

std::optional<GoodResult> last_good_result(const Database& database, const ComparedRun& compared,
                                           const model::JobKey& job, Likeness likeness) {
  const auto file = Query(database, "SELECT id FROM files WHERE name = ?", job.file).single();
  if (!file) return std::nullopt;
  Query result(database,
               "SELECT hash FROM results JOIN transcripts ON transcript = id WHERE run = ? AND file = ? AND "
               "configuration = ? AND status IN (?, ?, ?, ?)");
  const auto run =
      nearest(database, compared, likeness, kLookBack, [&](int64_t one, const std::vector<Part>& parts) {
        return std::ranges::any_of(parts, [&](const Part& part) {
          return is_under(job, *part.compared) && result
                                                      .with(one, *file, part.configuration, Status::passed,
                                                            Status::fixed, Status::flaky, Status::expected)
                                                      .next();
        });
      });
  return run ? std::optional(GoodResult{*run, result.bytes(0)}) : std::nullopt;
}

}  // namespace store
