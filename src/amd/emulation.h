#pragma once

#include <string>

#include "model/settings.h"

// `--emulate`: each attempt runs under `mirage run`, on an emulated GPU of its own.
namespace amd {

// `gpu` is a profile or its target. Refuses one that the ROCm tree was not built for.
void set_up_emulation(const std::string& gpu, const fs::path& rocm, model::Settings& settings);

struct EmulatedWorkers {
  int count = 1;
  // Empty if the memory is enough for them.
  std::string warning;
};
// Each emulated GPU takes memory. A number that was `asked` for stands; with 0, it is what fits.
EmulatedWorkers emulated_workers(int asked, int cpus, double free_gigabytes);

// Frees the GPUs of killed attempts, and leaves the others alone. Returns what went wrong, if anything did.
std::string clean_up_emulator(const model::Settings& settings);

}  // namespace amd
