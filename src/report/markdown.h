#pragma once

#include "model/judgement.h"

namespace report {

// summary.md. It stays well under the 1 MiB at which GitHub drops a step summary.
std::string markdown_report(const model::JudgedRun& judged);

}  // namespace report
