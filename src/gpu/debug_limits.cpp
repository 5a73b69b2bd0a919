#include "gpu/debug_limits.h"

#include <re2/re2.h>

#include <algorithm>

namespace gpu {

// The kernel's kfd_dbg_is_per_vmid_supported() names gfx90a, gfx94x, gfx950, and gfx11 and later.
bool allows_one_debugger(uint64_t gfx_version) {
  constexpr uint64_t kGfx90a = 90010;
  constexpr uint64_t kGfx940 = 90400;
  constexpr uint64_t kGfx10 = 100000;
  constexpr uint64_t kGfx11 = 110000;
  return gfx_version < kGfx940 ? gfx_version != kGfx90a : gfx_version >= kGfx10 && gfx_version < kGfx11;
}

bool host_allows_one_debugger(const fs::path& root) {
  // A CPU's version is 0. A device outside our cgroup cannot be read, and is not claimed either.
  static const RE2 line(R"(gfx_target_version ([1-9]\d*))");
  std::error_code absent;
  const fs::directory_iterator nodes(root / "sys/class/kfd/kfd/topology/nodes", absent);
  return std::any_of(begin(nodes), end(nodes), [](const fs::path& node) {
    uint64_t version = 0;
    return RE2::PartialMatch(sys::read_if_there(node / "properties"), line, &version) &&
           allows_one_debugger(version);
  });
}

}  // namespace gpu
