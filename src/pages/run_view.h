#pragma once

#include "codec/model_json.h"
#include "model/judgement.h"
#include "pages/run_summary.h"

// What a run's page shows, as JSON; docs/reference/api.md lists the keys. However large the run, it is
// bounded.
namespace pages {

// Null if the run has no such job.
const model::JobResult* find_job(const model::Judgement& judgement, const model::JobKey& key);

// A page of a list.
struct Slice {
  size_t offset = 0;
  size_t limit = 0;

  size_t begin(size_t total) const { return std::min(offset, total); }
  size_t end(size_t total) const { return std::min(offset + limit, total); }
};

enum class Files { notable, all };

using EarlierAttempts = std::map<model::JobKey, model::Attempt>;

struct PreviousRun {
  model::Run setup;
  model::Verdict verdict = model::Verdict::pass;
};

// `failed` is the run, or the part of it with the files_to_judge(). A failed job is new unless the
// baseline excuses it or, with no baseline, its earlier attempt would. Files are notable unless they passed,
// or were skipped, in every column.
codec::Json run_view(RunSummary summary, const model::JudgedRun& failed,
                     const std::optional<PreviousRun>& previous, const EarlierAttempts& earlier, Files files,
                     Slice slice);

// What the console says of one failure of a job, which may be null, and of the job as a whole.
codec::Json explanation_json(const model::JobResult& job, const model::JudgedFailure* failure,
                             size_t most_lines);

// The facts that differ, under any toolchain, or only the one that is named.
codec::Json changes_json(const model::Run& before, const model::Run& after,
                         const std::string& toolchain = {});

// A lane for each worker and each GPU, with its attempts. Neighbours too short to tell apart are one span.
codec::Json timeline_json(const model::JudgedRun& judged);

}  // namespace pages
