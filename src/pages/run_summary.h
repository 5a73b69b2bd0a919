#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codec/model_json.h"
#include "model/judgement.h"

// What a run's pages need of its whole judgement. With it, they load and judge only the jobs that they show.
namespace pages {

struct JobRow {
  model::JobKey key;
  model::Status status = model::Status::not_run;
  // Of the deciding attempt; negative with none.
  double seconds = -1;
  bool reused = false;
  // Of the leading failure.
  std::string signature;
  // The rest is for a failed job. Its problem's place among the run's findings.
  uint32_t problem = 0;
  bool beyond_baseline = false;
  // Equal for jobs that pass as many checks and fail in the same way.
  size_t fingerprint = 0;

  bool operator==(const JobRow&) const = default;
};

struct RunSummary {
  // The keys of the run's view that depend on no other run and no parameter.
  codec::Json view;
  // Sorted by key.
  std::vector<JobRow> jobs;

  bool operator==(const RunSummary&) const = default;
};

RunSummary summary_of(const model::JudgedRun& judged);

// The text is for this build alone.
std::string encode(const RunSummary& summary);
RunSummary decode_summary(std::string_view text);
model::Verdict verdict_in(std::string_view text);

// A smaller run is judged quickly enough.
bool is_large(const model::Run& run);
// The encoded summary of a large run, for store::save_run; else empty.
std::string summary_to_keep(const model::JudgedRun& judged);

inline constexpr size_t kLongestText = 600;
// A job that has a failure, as a line of a list.
codec::Json job_line(const model::JobResult& job);

}  // namespace pages
