#pragma once

#include "model/judgement.h"
#include "store/database.h"

// What the server's pages ask about runs and configurations, answered from the index of their judgements.
namespace store {

struct RunFilter {
  std::string branch;
  // 0 means any.
  int64_t configuration = 0;
  // Pull requests and repros.
  bool side_runs = true;
};

// A run, or its part under one configuration.
struct RunRow {
  int64_t sequence = 0;
  std::string id;
  model::Origin origin = model::Origin::run;
  double started = 0;
  double seconds = 0;
  model::Verdict verdict = model::Verdict::pass;
  std::string host;
  std::string branch;
  std::string commit;
  std::string pull_request;
  int jobs = 0;
  int failed = 0;
  int flaky = 0;
  int checks = 0;
};

size_t count_runs(const Database& database, const RunFilter& filter);
// Newest first.
std::vector<RunRow> list_runs(const Database& database, const RunFilter& filter, size_t offset, size_t limit);

// The runs of one configuration, newest first. Their verdicts and counts are the configuration's alone.
struct ConfigurationRuns {
  int64_t id = 0;
  model::Configuration configuration;
  std::vector<RunRow> runs;
};
std::vector<ConfigurationRuns> list_tracks(const Database& database, const RunFilter& filter);

// The files that failed in `run` and did not in `before`, which may be null.
sys::Strings newly_failed(const Database& database, const ConfigurationRuns& track, const RunRow& run,
                          const RunRow* before);

// The newest earlier run that shares a configuration with this one, if need be on another branch. Pull
// requests and repros are passed over.
std::optional<std::string> run_before(const Database& database, const std::string& id);

}  // namespace store
