#include "gpu/devices.h"

#include <sstream>

#include "sys/process.h"

namespace gpu {
namespace {

using model::Gpu;
using Gpus = std::vector<Gpu>;

std::map<std::string, uint64_t> properties_of(const fs::path& node) {
  std::map<std::string, uint64_t> properties;
  std::istringstream text(sys::read_if_there(node / "properties"));
  std::string name;
  for (uint64_t value = 0; text >> name >> value;) properties[name] = value;
  return properties;
}

Gpus amd_gpus(const fs::path& root) {
  Gpus gpus;
  const fs::path nodes = root / "sys/class/kfd/kfd/topology/nodes";
  for (int number = 0; fs::exists(nodes / std::to_string(number)); ++number) {
    const fs::path node = nodes / std::to_string(number);
    auto properties = properties_of(node);
    const std::string render = fmt::format("renderD{}", properties["drm_render_minor"]);
    // The runtime skips a device whose render node it cannot open, as in a container or a Slurm job.
    if (properties["simd_count"] == 0 || !sys::can_open(root / "dev/dri" / render)) continue;
    const uint64_t version = properties["gfx_target_version"];
    Gpu gpu{
        .id = std::to_string(gpus.size()),
        .uuid = properties["unique_id"] != 0
                    ? fmt::format("GPU-{:016x}", properties["unique_id"])
                    : fmt::format("pci-{:04x}-{:04x}", properties["domain"], properties["location_id"]),
        .model = sys::first_line(sys::read_if_there(root / "sys/class/drm" / render / "device/product_name")),
        .target = fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100),
        .driver = sys::first_line(sys::read_if_there(root / "sys/module/amdgpu/version"))};
    if (gpu.model.empty()) gpu.model = sys::first_line(sys::read_if_there(node / "name"));
    if (gpu.driver.empty())
      gpu.driver = "in-kernel " + sys::first_line(sys::read_if_there(root / "proc/sys/kernel/osrelease"));
    // The partitions of one GPU share its unique id.
    if (std::ranges::any_of(gpus, [&](const Gpu& other) { return other.uuid == gpu.uuid; })) {
      gpu.uuid = fmt::format("{}-{}", render, gpu.uuid);
    }
    gpus.push_back(std::move(gpu));
  }
  return gpus;
}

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

// A runtime reads the list up to its first entry that names no device. An index counts within `gpus`.
Gpus narrowed(const Gpus& gpus, const sys::Variables& variables, const char* name) {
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
  const Gpus amd = amd_gpus(root);
  if (amd.empty()) return narrowed(nvidia_gpus(variables), variables, "CUDA_VISIBLE_DEVICES");
  const Gpus runtime = narrowed(amd, variables, "ROCR_VISIBLE_DEVICES");
  const char* second =
      variables.contains("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
  // Slurm may put the same list in both, and means it once.
  const bool repeated = variables.contains(second) && variables.contains("ROCR_VISIBLE_DEVICES") &&
                        variables.at(second) == variables.at("ROCR_VISIBLE_DEVICES");
  return repeated ? runtime : narrowed(runtime, variables, second);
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
    const auto found = std::ranges::find_if(
        visible, [&](const Gpu& gpu) { return gpu.id == name || sys::lower(gpu.uuid) == sys::lower(name); });
    if (found == visible.end() && !on_trust && !sys::has(allowed, name)) {
      sys::fail("--gpus names {}, but the GPUs that this job may use are: {}", name,
                sys::join(allowed, ", "));
    }
    const Gpu gpu = found != visible.end() ? *found : Gpu{.id = name, .uuid = name};
    if (!sys::has(chosen, gpu)) chosen.push_back(gpu);
  }
  return chosen;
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
