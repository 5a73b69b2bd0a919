#pragma once

#include <string>
#include <vector>

#include "model/run.h"
#include "sys/environment.h"

// What ROCr and HIP would find, worked out from the kernel's topology without starting either. tests/rocm
// holds this to the real ones.
namespace gpu {

struct AmdDevices {
  // In HIP's order. An id is the index that ROCR_VISIBLE_DEVICES takes, and a target is the one that the
  // runtime loads code for.
  std::vector<model::Gpu> visible;
  // Whether some GPU's render node can be opened, whatever else hides the GPU.
  bool within_reach = false;
  // Why the runtime does not start at all, though a GPU is within reach. Else empty.
  std::string blockage;
  // A render node whose file permissions keep us out. The runtime gives up on all GPUs for one such.
  fs::path forbidden_node;
};

// `root` stands for "/".
AmdDevices amd_devices(const sys::Variables& variables, const fs::path& root = "/");

}  // namespace gpu
