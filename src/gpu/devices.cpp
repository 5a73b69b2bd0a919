#include "gpu/devices.h"

#include <algorithm>
#include <iterator>

#include "gpu/amd_runtime.h"
#include "sys/process.h"

namespace gpu {
namespace {

using model::Gpu;
using Gpus = std::vector<Gpu>;

Gpus nvidia_gpus(const sys::Variables& variables) {
  if (!sys::find_program("nvidia-smi", variables)) return {};
  const auto listing =
      sys::capture({.argv = {"nvidia-smi", "--query-gpu=index,uuid,name,compute_cap,driver_version",
                             "--format=csv,noheader"},
                    .variables = variables},
                   30);
  Gpus gpus;
  for (const auto line : sys::lines(listing.text)) {
    sys::Strings fields;
    for (const auto field : sys::split(line, ',')) fields.emplace_back(sys::trim(field));
    if (fields.size() != 5 || !fields[1].starts_with("GPU-")) continue;
    gpus.push_back({fields[0], model::Vendor::nvidia, fields[1], fields[2],
                    "sm_" + sys::replace_all(fields[3], ".", ""), fields[4]});
  }
  return gpus;
}

// CUDA reads the list up to its first entry that names no device.
Gpus narrowed_by_cuda(const Gpus& gpus, const sys::Variables& variables) {
  const char* name = "CUDA_VISIBLE_DEVICES";
  if (!variables.contains(name)) return gpus;
  Gpus kept;
  for (const auto entry : sys::split(variables.at(name), ',')) {
    const std::string word = sys::lower(sys::trim(entry));
    size_t index = 0;
    while (index < gpus.size() && word != std::to_string(index) &&
           !(word.starts_with("gpu-") && sys::lower(gpus[index].uuid).starts_with(word))) {
      ++index;
    }
    if (index == gpus.size() || sys::has(kept, gpus[index])) break;
    kept.push_back(gpus[index]);
  }
  return kept;
}

}  // namespace

Gpus visible_gpus(const sys::Variables& variables, const fs::path& root) {
  AmdDevices amd = amd_devices(variables, root);
  return amd.within_reach ? std::move(amd.visible) : narrowed_by_cuda(nvidia_gpus(variables), variables);
}

Gpus choose_gpus(const Gpus& visible, const sys::Strings& names, const sys::Variables& variables) {
  if (names.empty()) return visible;
  sys::Strings allowed;
  for (const auto& gpu : visible) allowed.push_back(gpu.id);
  bool on_trust = visible.empty();
  for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (!on_trust || !variables.contains(name)) continue;
    for (const auto entry : sys::split(variables.at(name), ',')) allowed.emplace_back(sys::trim(entry));
    on_trust = false;
  }
  Gpus chosen;
  for (const auto& name : names) {
    Gpus named;
    std::ranges::copy_if(visible, std::back_inserter(named), [&](const Gpu& gpu) {
      return gpu.id == name || sys::lower(gpu.uuid) == sys::lower(name);
    });
    if (named.empty() && !on_trust && !sys::has(allowed, name)) {
      sys::fail("--gpus names {}, but the GPUs that this job may use are: {}", name,
                sys::join(allowed, ", "));
    }
    if (named.empty()) named = {{.id = name, .uuid = name}};
    for (const auto& gpu : named) {
      if (!sys::has(chosen, gpu)) chosen.push_back(gpu);
    }
  }
  return chosen;
}

std::string lock_name(const Gpu& gpu) {
  return fmt::format("gpu-{}{}{}.lock", gpu.uuid, gpu.render_node.empty() ? "" : "-", gpu.render_node);
}

void pin(const Gpus& gpus, sys::Variables& variables) {
  if (gpus.empty()) return;
  const bool nvidia = gpus[0].vendor == model::Vendor::nvidia;
  // CUDA's order of devices is not nvidia-smi's, so only the UUID is safe there.
  sys::Strings names;
  for (const auto& gpu : gpus) names.push_back(nvidia ? gpu.uuid : gpu.id);
  for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"})
    variables.erase(name);
  variables[nvidia ? "CUDA_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES"] = sys::join(names, ",");
}

}  // namespace gpu
