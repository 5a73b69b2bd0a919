#pragma once

#include "gpu/mode.h"
#include "host/rocm_tree.h"
#include "model/diagnosis.h"
#include "model/run.h"

namespace doctor {

struct Request {
  host::Places places;
  sys::Strings toolchains;
  gpu::Mode gpu = gpu::Mode::automatic;
  model::Settings settings;
  fs::path database;
};

// Why debugger tests would not work here. It changes no setting. With gpu::Mode::automatic, a lack of GPU is
// a problem only if the debugger could use one.
model::Diagnoses diagnose(const Request& request);

// Lines for the start of a run: how many variables its tests do not get, and why they get no cores.
std::string start_notices(const model::Settings& settings);

// The checks that cost a run nothing, as remarks about what is wrong. A shard has no database.
sys::Strings quick_checks(const model::Run& run, const fs::path& database);

}  // namespace doctor
