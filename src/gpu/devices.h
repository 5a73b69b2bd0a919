#pragma once

#include "model/run.h"
#include "sys/environment.h"

namespace gpu {

// The devices that HIP would find, or else NVIDIA's from nvidia-smi, within what Slurm or the user made
// visible. `root` stands for "/".
std::vector<model::Gpu> visible_gpus(const sys::Variables& variables, const fs::path& root = "/");

// The devices that --gpus names, by id or by a UUID, which partitions may share; all visible ones if it names
// none. Where none can be found, as on a node behind a launcher, the names are taken on trust, unless a
// variable hides them.
std::vector<model::Gpu> choose_gpus(const std::vector<model::Gpu>& visible, const sys::Strings& names,
                                    const sys::Variables& variables);

// The file that leases the device. Its name is the same on the host and in a container, whatever else they
// see.
std::string lock_name(const model::Gpu& gpu);

// Makes these the only devices that a process sees.
void pin(const std::vector<model::Gpu>& gpus, sys::Variables& variables);

}  // namespace gpu
