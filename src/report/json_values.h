#pragma once

#include "codec/model_json.h"
#include "model/judgement.h"

// The parts of report.json, for other documents that hold them.
namespace report {

template <typename Value>
codec::Json or_null(const std::optional<Value>& value) {
  return value ? codec::Json(*value) : codec::Json();
}
inline codec::Json or_null(const std::string& text) {
  return text.empty() ? codec::Json() : codec::Json(text);
}

codec::Json job_json(const model::JobResult& job);
// Run::blame, with every key.
codec::Json blame_json(const model::Run& run);
// Everything but "jobs".
codec::Json run_json(const model::JudgedRun& judged);

}  // namespace report
