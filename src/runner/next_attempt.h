#pragma once

#include "gpu/pool.h"

// What a job's next attempt should do differently, so that its result explains something.
namespace runner {

// The per-command timeout: longer once an attempt has timed out.
int next_timeout(const model::Settings& settings, const std::vector<const model::Attempt*>& counted);

// First again on the same device, then on another (of the same kind if there is one), and last with all
// devices to itself.
gpu::DeviceRequest next_device_request(const model::Run& run, const model::Job& job,
                                       const std::vector<const model::Attempt*>& counted);

}  // namespace runner
