#pragma once

#include "model/judgement.h"
#include "trends/flakiness.h"

// One file's results over many runs: where a failure began, and what it goes with.
namespace trends {

// One job in one stored run.
struct PastResult {
  std::string run;
  double started = 0;
  std::string commit;
  std::string host;
  model::Configuration configuration;
  model::Status status = model::Status::not_run;
  // Those that count and were really run: none for a reused job.
  int attempts = 0;
  double seconds = 0;
  // Of its leading failure; for a flaky job, of the one that was cleared.
  std::string signature;
};

// The newest stretch of runs in which a job failed. Runs that skipped it or did not run it do not end one.
struct Streak {
  // Null if it failed from the first. A configuration that did, such as a new branch, gets the newest
  // earlier run of the same job in any other, if it went well there.
  const PastResult* last_good = nullptr;
  const PastResult* first_bad = nullptr;
  // The first that failed with the signature that the streak ends with.
  const PastResult* first_alike = nullptr;
  // The run in which it went well again; null while it still fails.
  const PastResult* ended_by = nullptr;
  int runs = 0;
};

// The results under one configuration, newest first.
struct Series {
  std::vector<const PastResult*> results;
  std::optional<Streak> streak;

  const model::Configuration& configuration() const { return results[0]->configuration; }
};

// Takes results newest first, and points into them. The series with the newest result comes first.
std::vector<Series> series_of(const std::vector<PastResult>& results);
std::vector<Series> series_of(std::vector<PastResult>&& results) = delete;

// Whether the file's failures and flakes go with one toolchain, GPU kind or host.
std::vector<Association> associations_in(const std::vector<PastResult>& results);

}  // namespace trends
