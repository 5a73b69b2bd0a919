#pragma once

#include <cstdint>

#include "sys/files.h"

namespace gpu {

// Whether amdkfd lets only one process at a time be debugged on a device with this gfx_target_version.
bool allows_one_debugger(uint64_t gfx_version);

// Whether the host has such a device. The driver claims each device that a debugged process may use, whatever
// it is pinned to, so debuggers must then take turns on the whole host. `root` stands for "/".
bool host_allows_one_debugger(const fs::path& root = "/");

// The lock for those turns. It sorts before a device's, so that no device stands idle while it is waited for.
inline constexpr const char* kHostLock = "debugger-host.lock";

}  // namespace gpu
