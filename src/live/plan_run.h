#pragma once

#include "live/run_request.h"

namespace live {

// Whether the plan's GPU jobs must run: always, or on a machine that has a GPU.
enum class GpuDemand { none, if_found, always };

struct PlannedRun {
  model::Run run;
  // Where the debugger and the suite were found.
  host::Located located;
  GpuDemand gpu_demand = GpuDemand::none;
};

// Settles which jobs there are. It starts no program and stores nothing, so `list` can use it.
PlannedRun select_jobs(const RunRequest& request);

// Makes a whole run of the request, ready to start: checks the tools, records the environment, and reads the
// expectations and the baseline. Each set-up error is thrown from here, before anything runs.
PlannedRun plan_run(const RunRequest& request);

// The part of that which any kind of suite needs: the id, the labels and the host.
void stamp_run(model::Run& run, const model::Labels& labels);
void describe_machine(model::Run& run);
// Checks the debugger and the compilers, and records their versions and the GPUs.
void examine_tools(model::Run& run);
// Also if a fault in the set-up hides it from the runtime, since that must not make its jobs optional.
bool has_gpu(const model::Run& run);
// Reads the RUN that `name` stands for into the run's baseline.
void attach_baseline(model::Run& run, const std::string& name, const fs::path& database);

}  // namespace live
