#pragma once

#include "codec/model_json.h"
#include "model/judgement.h"

// The parts of report.json, for other documents that hold them.
namespace report {

codec::Json job_json(const model::JobResult& job);
// Everything but "jobs".
codec::Json run_json(const model::JudgedRun& judged);

}  // namespace report
