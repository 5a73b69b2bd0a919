#include "store/run_index.h"

#include <cmath>

#include "model/subject.h"
#include "store/sql.h"
#include "store/trials.h"
#include "sys/hash.h"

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
  // By host: the `sound` and `failing` columns of the trials table.
  std::map<std::string, std::pair<std::string, std::string>> trials;
};

struct AttemptCosts {
  int attempts = 0;
  double deciding_seconds = 0;
  double other_seconds = 0;
  // Of the first attempt, which is the one that flakes.
  std::string host;
};

// Gives each text of a table its id.
class Interner {
 public:
  Interner(const Database& database, const char* table, const char* column)
      : database_(database),
        find_(database, fmt::format("SELECT id FROM {} WHERE {} = ?", table, column).c_str()),
        add_(database, fmt::format("INSERT INTO {} ({}) VALUES (?)", table, column).c_str()) {}

  int64_t id_of(const std::string& text) {
    auto [known, is_new] = ids_.try_emplace(text);
    if (!is_new) return known->second;
    if (const auto id = find_.with(text).single()) return known->second = *id;
    add_.with(text).run();
    return known->second = database_.sql().getLastInsertRowid();
  }

 private:
  const Database& database_;
  Query find_;
  Query add_;
  std::map<std::string, int64_t> ids_;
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
AttemptCosts costs_of(const JobResult& job) {
  AttemptCosts costs;
  for (const auto* attempt : job.attempts) {
    if (attempt->standing != model::Standing::counts || !attempt->reused_from.empty()) continue;
    if (++costs.attempts == 1) costs.host = attempt->host;
    (attempt == job.deciding ? costs.deciding_seconds : costs.other_seconds) += attempt->seconds;
  }
  return costs;
}

void add_trial(Totals& totals, int64_t file, Status status, const AttemptCosts& costs) {
  if (costs.attempts == 0 || status == Status::not_run || status == Status::skipped) return;
  auto& [sound, failing] = totals.trials[costs.host];
  if (status == Status::failed || status == Status::flaky) {
    const double lost = costs.other_seconds + (status == Status::failed ? costs.deciding_seconds : 0);
    for (const int64_t number : {file, static_cast<int64_t>(status), static_cast<int64_t>(lost * 1000)})
      append_number(failing, number);
  } else {
    append_number(sound, file);
  }
}

// The runs that can show one another's failures to be flakes. The commit label vouches for what no fact
// covers, and other lists may give another status.
std::string kin_of(const model::Run& run, const std::string& toolchain) {
  const std::string commit = label_of(run, "commit");
  const auto tested = digest_of(under_toolchain(subject_of(run), toolchain), model::Scope::tested);
  if (commit.empty() || !tested) return {};
  sys::Strings parts = {commit, *tested};
  for (const auto& list : run.expectations) parts.push_back(list.version);
  return sys::hash(sys::join(parts, "\n")).substr(0, 16);
}

model::Verdict verdict_of(const Totals& totals, const std::string& toolchain,
                          const model::Judgement& judgement) {
  if (totals.fails) return model::Verdict::fail;
  const bool has_gaps = std::ranges::any_of(judgement.toolchains, [&](const auto& one) {
    return one.name == toolchain && one.verdict == model::Verdict::incomplete;
  });
  return has_gaps || totals.jobs[Status::not_run] > 0 ? model::Verdict::incomplete : model::Verdict::pass;
}

}  // namespace

void index_run(const Database& database, int64_t run, const model::JudgedRun& judged,
               const CheckListIds& check_lists) {
  Interner files(database, "files", "name");
  Interner words(database, "words", "text");
  Query add_result(database,
                   "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                   "coalesce((SELECT id FROM transcripts WHERE hash = ?), 0))");
  Query add_signature(database, "INSERT OR REPLACE INTO signatures VALUES (?, ?, ?)");
  std::map<std::pair<std::string, std::string>, Totals> configurations;
  for (const JobResult& job : judged.judgement.jobs) {
    Totals& totals = configurations[{job.key().toolchain, job.key().board}];
    if (totals.configuration == 0)
      totals.configuration = configuration_id(database, configuration_of(judged.run, job.key()));
    const int64_t file = files.id_of(job.key().file);
    AttemptCosts costs = costs_of(job);
    if (costs.host.empty()) costs.host = judged.run.environment.host;
    add_trial(totals, file, job.status, costs);
    add_result
        .with(run, file, totals.configuration, job.status, costs.attempts,
              std::llround(costs.deciding_seconds * 1000), std::llround(costs.other_seconds * 1000),
              job.deciding == nullptr ? 0 : check_lists.at(job.deciding), words.id_of(costs.host),
              words.id_of(job.leading_failure() == nullptr ? "" : job.leading_failure()->signature),
              job.deciding == nullptr ? "" : job.deciding->transcript)
        .run();
    for (const auto* failures : {&job.failures, &job.cleared_failures}) {
      for (const auto& failure : *failures) {
        if (!failure.follows) add_signature.with(failure.signature, file, run).run();
      }
    }
    ++totals.jobs[job.status];
    totals.fails = totals.fails || job.fails_run;
    totals.checks += job.deciding == nullptr ? 0 : job.deciding->checks.size();
    totals.seconds += costs.deciding_seconds + costs.other_seconds;
  }
  Query add_totals(database, "INSERT INTO run_configurations VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  Query add_trials(database, "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?)");
  for (const auto& [key, totals] : configurations) {
    for (const auto& [host, packed] : totals.trials) {
      add_trials
          .with(run, totals.configuration, host, kin_of(judged.run, key.first), Blob{packed.first},
                Blob{packed.second})
          .run();
    }
    add_totals
        .with(totals.configuration, run, name_of(verdict_of(totals, key.first, judged.judgement)),
              totals.jobs.total(), totals.jobs[Status::failed], totals.jobs[Status::flaky], totals.checks,
              totals.seconds)
        .run();
  }
}

}  // namespace store
