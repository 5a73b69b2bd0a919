#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>

#include "cache/footprint.h"

// The system calls by which a build meets the world, and what each of them means for its footprint.
namespace cache {

// From now on, this process and all that it starts stop for their tracer at those calls, and at no other.
void stop_at_file_calls();

struct SystemCall {
  pid_t process = 0;
  uint32_t architecture = 0;
  uint64_t number = 0;
  std::array<uint64_t, 6> arguments{};
};

// False if the build cannot work under a tracer: it talks to a server, becomes one, or gains privileges.
bool note_call(const SystemCall& call, Footprint& footprint);

// The process has just become a new program.
void note_program(pid_t process, Footprint& footprint);

}  // namespace cache
