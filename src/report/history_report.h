#pragma once

#include "codec/json.h"
#include "report/style.h"
#include "trends/timeline.h"

namespace report {

// A file's results under one configuration, and what changed where its newest failure began.
struct ExplainedSeries {
  trends::Series series;
  std::vector<model::Difference> changes;
};

struct FileHistory {
  std::string file;
  std::vector<ExplainedSeries> series;
  // Configurations that are not in `series`, since they were last run longer ago.
  size_t older_series = 0;
  std::vector<trends::Association> associations;
};

// Lists at most `most_rows` runs of each series.
std::string history_text(const FileHistory& history, size_t most_rows, const Style& style);
std::string history_json(const FileHistory& history, size_t most_rows);

// Lists the first `most_rows` of the jobs.
std::string flaky_text(const std::vector<trends::FlakyJob>& jobs, size_t most_rows, const Style& style);
codec::Json flaky_document(const std::vector<trends::FlakyJob>& jobs, size_t most_rows);
std::string flaky_json(const std::vector<trends::FlakyJob>& jobs, size_t most_rows);

// "llvm, -O2, branch main".
std::string configuration_text(const model::Configuration& configuration);

// "goes with host node3: 12 of 40 runs there, 1 of 300 elsewhere".
std::string association_text(const trends::Association& association);

}  // namespace report
