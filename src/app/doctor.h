#pragma once

#include "app/run_request.h"
#include "model/diagnosis.h"

namespace app {

// Why debugger tests would not work here. It changes no setting. With GpuMode::automatic, a lack of GPU is a
// problem only if the debugger could use one.
model::Diagnoses diagnose(const RunRequest& request);

// The checks that cost a run nothing, as remarks about what is wrong. A shard has no database.
sys::Strings quick_checks(const model::Run& run, const fs::path& database);

}  // namespace app
