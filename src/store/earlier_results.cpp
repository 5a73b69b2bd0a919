#include "store/earlier_results.h"

#include "judge/verdict.h"
#include "store/runs.h"
#include "store/sql.h"

namespace store {
namespace {

// A job that none of so many comparable runs decided is new.
constexpr int kMostRuns = 200;

// The toolchain and the board of each stored configuration that is comparable, by its id.
std::map<int64_t, model::JobKey> comparable_ids(const Database& database, const ComparedRun& compared) {
  std::map<int64_t, model::JobKey> ids;
  Query same(database,
             "SELECT id FROM configurations WHERE toolchain = ? AND board = ? AND flags = ? AND check_type = "
             "? AND gpu = ?");
  for (const auto& one : compared.configurations) {
    for (same.with(one.toolchain, one.board, one.flags, one.check_type, one.gpu); same.next();)
      ids[same.integer(0)] = {"", one.toolchain, one.board};
  }
  return ids;
}

// The files that a run decided under a configuration.
class DecidedJobs {
 public:
  explicit DecidedJobs(const Database& database)
      : all_(database, kAll), one_(database, fmt::format("{} AND name = ?", kAll).c_str()) {}

  sys::Strings all(int64_t run, int64_t configuration) {
    sys::Strings files;
    for (all_.with(run, configuration, model::Status::not_run); all_.next();) files.push_back(all_.bytes(0));
    return files;
  }

  // One new job must not cost the reading of every earlier run.
  sys::Strings among(const std::set<model::JobKey>& jobs, int64_t run, int64_t configuration,
                     const model::JobKey& tools) {
    sys::Strings files;
    for (const auto& job : jobs) {
      if (job.toolchain == tools.toolchain && job.board == tools.board &&
          one_.with(run, configuration, model::Status::not_run, job.file).single())
        files.push_back(job.file);
    }
    return files;
  }

 private:
  static constexpr const char* kAll =
      "SELECT name FROM results JOIN files ON file = id WHERE run = ? AND configuration = ? AND "
      "check_list != 0 AND status != ?";

  Query all_;
  Query one_;
};

// Each run that is needed, newest first, with the jobs that it stands for.
std::vector<std::pair<std::string, std::set<model::JobKey>>> find_sources(const Database& database,
                                                                          const ComparedRun& compared,
                                                                          const Earlier& which) {
  const auto comparable = comparable_ids(database, compared);
  Query runs(
      database,
      "SELECT seq, id FROM runs WHERE (?1 OR branch = ?2) AND pull_request = '' AND origin != 'repro' AND "
      "id != ?3 AND (started != ?4 OR origin = 'import') AND (NOT ?5 OR started <= ?4) "
      "ORDER BY started DESC, seq DESC",
      !which.branch, which.branch.value_or(""), compared.id, compared.started, which.only_older);
  Query configurations(database, "SELECT configuration FROM run_configurations WHERE run = ?");
  DecidedJobs decided(database);
  std::vector<std::pair<std::string, std::set<model::JobKey>>> sources;
  std::set<model::JobKey> found;
  std::set<model::JobKey> missing = compared.jobs;
  const bool wants_all = compared.jobs.empty();
  for (int seen = 0; (wants_all || !missing.empty()) && seen < kMostRuns && runs.next();) {
    std::set<model::JobKey> jobs;
    bool is_comparable = false;
    const bool whole = wants_all || (sources.empty() && !which.only_its_jobs);
    for (configurations.with(runs.integer(0)); configurations.next();) {
      const auto tools = comparable.find(configurations.integer(0));
      if (tools == comparable.end()) continue;
      is_comparable = true;
      for (const auto& file : whole ? decided.all(runs.integer(0), tools->first)
                                    : decided.among(missing, runs.integer(0), tools->first, tools->second)) {
        const model::JobKey job{file, tools->second.toolchain, tools->second.board};
        if (found.insert(job).second) jobs.insert(job);
        missing.erase(job);
      }
    }
    seen += is_comparable ? 1 : 0;
    if (!jobs.empty()) sources.emplace_back(runs.bytes(1), std::move(jobs));
  }
  return sources;
}

}  // namespace

ComparedRun compared_run(const model::Run& run) {
  ComparedRun compared{.id = run.id,
                       .started = run.started,
                       .pull_request = label_of(run, "pull_request"),
                       .base_branch = label_of(run, "base_branch")};
  std::set<std::pair<std::string, std::string>> tools;
  for (const auto& job : run.plan) {
    compared.jobs.insert(job.key);
    if (tools.emplace(job.key.toolchain, job.key.board).second)
      compared.configurations.push_back(configuration_of(run, job.key));
  }
  return compared;
}

std::optional<model::Run> earlier_results(const Database& database, const ComparedRun& compared,
                                          const Earlier& which) {
  const Snapshot snapshot(database);
  std::optional<model::Run> results;
  for (const auto& [id, jobs] : find_sources(database, compared, which)) {
    std::set<std::string> files;
    for (const auto& job : jobs) files.insert(job.file);
    const bool whole = !results && !which.only_its_jobs;
    const model::JudgedRun source = judge::judged(
        (whole ? load_run(database, id) : load_part(database, id, files, Entries::applying)).value());
    if (!results) {
      results = source.run;
      results->plan.clear();
      results->attempts.clear();
      results->baseline.clear();
      results->baseline_id.clear();
    }
    for (const auto& job : source.judgement.jobs) {
      if (job.deciding == nullptr || !jobs.contains(job.key())) continue;
      results->plan.push_back(*job.job);
      results->attempts.emplace_back(*job.deciding).reused_from = id == results->id ? "" : id;
    }
  }
  return results;
}

void keep_needed(model::Run& results, const ComparedRun& compared) {
  std::set<model::JobKey> kept;
  std::erase_if(results.attempts, [&](const model::Attempt& attempt) {
    return !attempt.reused_from.empty() && !compared.jobs.contains(attempt.job);
  });
  for (const auto& attempt : results.attempts) kept.insert(attempt.job);
  std::erase_if(results.plan, [&](const model::Job& job) { return !kept.contains(job.key); });
}

}  // namespace store
