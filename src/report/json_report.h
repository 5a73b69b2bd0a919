#pragma once

#include "model/judgement.h"

namespace report {

// report.json; docs/reference/formats.md lists its keys.
std::string json_report(const model::JudgedRun& judged);

// What `list --format json` prints.
std::string json_plan(const model::Run& run);

}  // namespace report
