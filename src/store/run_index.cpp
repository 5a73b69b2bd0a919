#include "store/run_index.h"

#include <cmath>

#include "store/sql.h"

namespace store {
namespace {

using model::JobResult;
using model::Status;

struct Totals {
  int64_t configuration = 0;
  model::Tally<Status> jobs;
  bool fails = false;
  size_t checks = 0;
  double seconds = 0;
};

struct Effort {
  int attempts = 0;
  double deciding_seconds = 0;
  double other_seconds = 0;
};

int64_t configuration_id(const Database& database, const model::Configuration& wanted) {
  const auto ask = [&](const char* sql) {
    return Query(database, sql, wanted.toolchain, wanted.board, wanted.flags, wanted.check_type, wanted.gpu,
                 wanted.branch)
        .single();
  };
  ask("INSERT OR IGNORE INTO configurations VALUES (NULL, ?, ?, ?, ?, ?, ?)");
  return ask("SELECT id FROM configurations WHERE toolchain = ? AND board = ? AND flags = ? AND check_type = "
             "? "
             "AND gpu = ? AND branch = ?")
      .value();
}

// Spoiled, interrupted and reused attempts say nothing about how flaky a job is.
Effort effort_of(const JobResult& job) {
  Effort effort;
  for (const auto* attempt : job.attempts) {
    if (attempt->standing != model::Standing::counts || !attempt->reused_from.empty()) continue;
    ++effort.attempts;
    (attempt == job.deciding ? effort.deciding_seconds : effort.other_seconds) += attempt->seconds;
  }
  return effort;
}

model::Verdict verdict_of(const Totals& totals, const std::string& toolchain,
                          const model::Judgement& judgement) {
  if (totals.fails) return model::Verdict::fail;
  const bool has_gaps = std::any_of(
      judgement.toolchains.begin(), judgement.toolchains.end(),
      [&](const auto& one) { return one.name == toolchain && one.verdict == model::Verdict::incomplete; });
  return has_gaps || totals.jobs[Status::not_run] > 0 ? model::Verdict::incomplete : model::Verdict::pass;
}

}  // namespace

void index_run(const Database& database, int64_t run, const model::JudgedRun& judged,
               const CheckListIds& check_lists) {
  Query add_file(database, "INSERT OR IGNORE INTO files (name) VALUES (?)");
  Query find_file(database, "SELECT id FROM files WHERE name = ?");
  Query add_result(database, "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  Query add_signature(database, "INSERT OR REPLACE INTO signatures VALUES (?, ?, ?)");
  std::map<std::pair<std::string, std::string>, Totals> configurations;
  for (const JobResult& job : judged.judgement.jobs) {
    Totals& totals = configurations[{job.key().toolchain, job.key().board}];
    if (totals.configuration == 0)
      totals.configuration = configuration_id(database, configuration_of(judged.run, job.key()));
    add_file.with(job.key().file).run();
    const int64_t file = find_file.with(job.key().file).single().value();
    const Effort effort = effort_of(job);
    add_result
        .with(run, file, totals.configuration, job.status, effort.attempts,
              std::llround(effort.deciding_seconds * 1000), std::llround(effort.other_seconds * 1000),
              job.deciding == nullptr ? 0 : check_lists.at(job.deciding))
        .run();
    for (const auto* failures : {&job.failures, &job.cleared_failures}) {
      for (const auto& failure : *failures) {
        if (!failure.follows) add_signature.with(failure.signature, file, run).run();
      }
    }
    ++totals.jobs[job.status];
    totals.fails = totals.fails || job.fails_run;
    totals.checks += job.deciding == nullptr ? 0 : job.deciding->checks.size();
    totals.seconds += effort.deciding_seconds + effort.other_seconds;
  }
  Query add_totals(database, "INSERT INTO run_configurations VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [key, totals] : configurations) {
    add_totals
        .with(totals.configuration, run, name_of(verdict_of(totals, key.first, judged.judgement)),
              totals.jobs.total(), totals.jobs[Status::failed], totals.jobs[Status::flaky], totals.checks,
              totals.seconds)
        .run();
  }
}

}  // namespace store
