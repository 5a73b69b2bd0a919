#include "gpu/amd_runtime.h"

#include <fcntl.h>
#include <re2/re2.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <sstream>

#include "sys/files.h"
#include "sys/text.h"

namespace gpu {
namespace {

using model::Gpu;
using Gpus = std::vector<Gpu>;
using Properties = std::map<std::string, uint64_t>;

constexpr const char* kRocrList = "ROCR_VISIBLE_DEVICES";

Properties properties_of(const fs::path& node) {
  Properties properties;
  std::istringstream text(sys::read_if_there(node / "properties"));
  std::string name;
  for (uint64_t value = 0; text >> name >> value;) properties[name] = value;
  return properties;
}

std::string target_name(uint64_t major, uint64_t minor, uint64_t stepping) {
  return fmt::format("gfx{}{:x}{:x}", major, minor, stepping);
}

Gpu describe(const fs::path& root, const fs::path& node, Properties properties) {
  const auto line_of = [](const fs::path& file) { return sys::first_line(sys::read_if_there(file)); };
  const std::string render = fmt::format("renderD{}", properties["drm_render_minor"]);
  const uint64_t version = properties["gfx_target_version"];
  Gpu gpu{.uuid = properties["unique_id"] != 0
                      ? fmt::format("GPU-{:016x}", properties["unique_id"])
                      : fmt::format("pci-{:04x}-{:04x}", properties["domain"], properties["location_id"]),
          .model = line_of(root / "sys/class/drm" / render / "device/product_name"),
          .target = target_name(version / 10000, version / 100 % 100, version % 100),
          .driver = line_of(root / "sys/module/amdgpu/version"),
          .render_node = render};
  if (gpu.model.empty()) gpu.model = line_of(node / "name");
  // The driver gives that name to every recent kind.
  if (gpu.model.empty() || gpu.model == "ip discovery") gpu.model = "AMD GPU";
  if (gpu.driver.empty()) gpu.driver = "in-kernel " + line_of(root / "proc/sys/kernel/osrelease");
  return gpu;
}

// `node` counts the CPUs' nodes too, but not those that the runtime skips. Returns what is wrong, or "".
std::string override_target(Gpu& gpu, int node, const sys::Variables& variables) {
  auto setting = variables.find(fmt::format("HSA_OVERRIDE_GFX_VERSION_{}", node));
  if (setting == variables.end()) setting = variables.find("HSA_OVERRIDE_GFX_VERSION");
  if (setting == variables.end()) return {};
  static const RE2 form(R"(\s*\+?(\d+)\.\s*\+?(\d+)\.\s*\+?(\d+))");
  uint64_t major = 0;
  uint64_t minor = 0;
  uint64_t stepping = 0;
  if (!RE2::FullMatch(setting->second, form, &major, &minor, &stepping) || major > 63 || minor > 255 ||
      stepping > 255) {
    return fmt::format("{} is \"{}\", and not a version such as 10.3.0", setting->first, setting->second);
  }
  if (major + minor + stepping > 0) gpu.target = target_name(major, minor, stepping);
  return {};
}

// Every GPU that the runtime takes from the driver, before any list narrows them.
AmdDevices from_topology(const sys::Variables& variables, const fs::path& root) {
  AmdDevices found;
  const fs::path nodes = root / "sys/class/kfd/kfd/topology/nodes";
  int taken = 0;
  for (int number = 0; fs::exists(nodes / std::to_string(number)); ++number) {
    const fs::path node = nodes / std::to_string(number);
    Properties properties = properties_of(node);
    if (properties.empty()) continue;
    if (properties["simd_count"] == 0) {
      ++taken;
      continue;
    }
    Gpu gpu = describe(root, node, properties);
    const fs::path render = root / "dev/dri" / gpu.render_node;
    if (const sys::Fd device(open(render.c_str(), O_RDWR | O_CLOEXEC)); !device) {
      // A container leaves a node out, and a cgroup, as of a Slurm job, denies it. Only those are skipped.
      if (errno != ENOENT && errno != EPERM) found.forbidden_node = render;
      continue;
    }
    if (std::string wrong = override_target(gpu, taken++, variables); !wrong.empty()) found.blockage = wrong;
    gpu.id = std::to_string(found.visible.size());
    found.visible.push_back(std::move(gpu));
  }
  found.within_reach = !found.visible.empty();
  if (found.within_reach && !found.forbidden_node.empty())
    found.blockage = fmt::format("/dev/dri/{} cannot be opened", found.forbidden_node.filename());
  if (found.within_reach && !sys::can_open(root / "dev/kfd")) found.blockage = "/dev/kfd cannot be opened";
  return found;
}

// A comma at the very end starts no entry.
std::vector<std::string_view> entries_of(std::string_view list) {
  auto entries = sys::split(list, ',');
  if (!entries.empty() && entries.back().empty()) entries.pop_back();
  return entries;
}

// ROCr takes a number as C writes it, or the start of exactly one UUID in any letter case.
std::optional<size_t> rocr_index(const Gpus& gpus, const std::string& entry) {
  if (entry.starts_with('g')) {
    const auto matches = [&](const Gpu& gpu) { return sys::lower(gpu.uuid).starts_with(entry); };
    if (entry.size() <= std::string_view("gpu-").size() || std::ranges::count_if(gpus, matches) != 1)
      return {};
    return std::ranges::find_if(gpus, matches) - gpus.begin();
  }
  char* end = nullptr;
  const auto index = static_cast<size_t>(std::strtol(entry.c_str(), &end, 0));
  return *end == '\0' && index < gpus.size() ? std::optional(index) : std::nullopt;
}

// The list ends at an entry that names no device, or one for the second time. At a blank one ROCr aborts, and
// this gives nothing.
std::optional<Gpus> narrowed_by_rocr(const Gpus& gpus, std::string_view list) {
  Gpus kept;
  for (const auto entry : entries_of(list)) {
    if (kept.size() == gpus.size()) break;
    if (sys::trim(entry).empty()) return std::nullopt;
    const auto index = rocr_index(gpus, sys::lower(sys::trim(entry)));
    if (!index || sys::has(kept, gpus[*index])) break;
    kept.push_back(gpus[*index]);
  }
  return kept;
}

// HIP takes a plain number, or the start of a UUID as rocminfo prints it, where the first match wins. The
// list ends at any other entry, and goes on after a repeat.
Gpus narrowed_by_hip(const Gpus& gpus, std::string_view list) {
  Gpus kept;
  for (const auto entry : entries_of(list)) {
    const auto is_named = [&](size_t index) {
      const std::string uuid = gpus[index].uuid.starts_with("GPU-") ? gpus[index].uuid : "GPU-XX";
      return entry.starts_with("GPU-") ? uuid.starts_with(entry) : entry == std::to_string(index);
    };
    size_t index = 0;
    while (index < gpus.size() && !is_named(index)) ++index;
    if (index == gpus.size()) break;
    if (!sys::has(kept, gpus[index])) kept.push_back(gpus[index]);
  }
  return kept;
}

}  // namespace

AmdDevices amd_devices(const sys::Variables& variables, const fs::path& root) {
  AmdDevices found = from_topology(variables, root);
  const auto rocr = variables.find(kRocrList);
  if (rocr != variables.end() && found.blockage.empty()) {
    const auto kept = narrowed_by_rocr(found.visible, rocr->second);
    if (!kept) found.blockage = fmt::format("{} is \"{}\", which has a blank entry", kRocrList, rocr->second);
    found.visible = kept.value_or(Gpus());
  }
  if (!found.blockage.empty()) found.visible.clear();

  auto hip = variables.find("HIP_VISIBLE_DEVICES");
  if (hip == variables.end()) hip = variables.find("CUDA_VISIBLE_DEVICES");
  if (hip == variables.end()) return found;
  // Slurm writes its grant into the variable of each vendor, and means it once. Attempts get only the first.
  const bool slurms_copy =
      variables.contains("SLURM_JOB_ID") && rocr != variables.end() && rocr->second == hip->second;
  if (!slurms_copy) found.visible = narrowed_by_hip(found.visible, hip->second);
  return found;
}

}  // namespace gpu
