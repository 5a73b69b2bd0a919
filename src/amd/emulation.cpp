#include "amd/emulation.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "codec/json.h"
#include "host/inheritance.h"
#include "host/tool_variables.h"
#include "sys/process.h"

namespace amd {
namespace {

struct Profile {
  std::string_view name;
  std::string_view target;
};
constexpr std::array<Profile, 3> kProfiles = {
    {{"mi300x", "gfx942"}, {"mi350x", "gfx950"}, {"mi450x", "gfx1250"}}};

// TheRock records them. Any other tree gives none.
sys::Strings targets_of_tree(const fs::path& rocm) {
  const auto info =
      codec::Json::parse(sys::read_if_there(rocm / "share/therock/dist_info.json"), nullptr, false);
  const auto listed = info.find("dist_amdgpu_targets");
  if (rocm.empty() || listed == info.end() || !listed->is_string()) return {};
  std::string text = *listed;
  std::ranges::replace_if(
      text, [](char c) { return c == ';' || c == ',' || c < ' '; }, ' ');
  sys::Strings targets;
  for (const auto word : sys::split(text, ' ')) {
    if (!word.empty()) targets.emplace_back(word);
  }
  return targets;
}

}  // namespace

void set_up_emulation(const std::string& gpu, const fs::path& rocm, model::Settings& settings) {
  const std::string asked = sys::lower(sys::trim(gpu));
  const auto* profile = std::ranges::find_if(kProfiles, [&](const Profile& one) {
    return asked == one.name || asked + "x" == one.name || asked == one.target;
  });
  if (profile == kProfiles.end()) {
    sys::fail<sys::UsageError>(
        "--emulate takes mi300x, mi350x, mi450x, gfx942, gfx950 or gfx1250, not \"{}\"", gpu);
  }
  if (const sys::Strings built = targets_of_tree(rocm); !built.empty() && !sys::has(built, profile->target)) {
    sys::fail("{} is a {}, but {} was built for {}; emulate one of those, or use another tree", profile->name,
              profile->target, rocm, sys::join(built, ", "));
  }
  settings.launcher = {"mirage", "run", "--profile", std::string(profile->name), "--"};
  settings.gpu.emulated = profile->target;
  if (settings.timeout == 0) settings.timeout = 600;
}

EmulatedWorkers emulated_workers(int asked, int cpus, double free_gigabytes) {
  // AMD's measurements of gdb.rocm. More workers than kMostUseful make it no faster.
  constexpr int kGigabytesForAny = 8;
  constexpr int kMostUseful = 16;
  const int fitting = static_cast<int>(std::clamp(free_gigabytes - kGigabytesForAny, 0.0, 1e6));
  EmulatedWorkers workers{asked > 0 ? asked : std::max(1, std::min({cpus, kMostUseful, fitting}))};
  if (workers.count > fitting) {
    workers.warning = fmt::format(
        "About {} GB of memory are needed for {}, and {:.0f} GB are free, so tests may be killed",
        kGigabytesForAny + workers.count, sys::count_of(workers.count, "emulated GPU"), free_gigabytes);
  }
  return workers;
}

std::string clean_up_emulator(const model::Settings& settings) {
  // It is the launcher, and gets the same variables as before a test.
  sys::Command command = host::behind_launcher(settings, {.variables = host::tool_variables(settings)});
  command.argv = {"mirage", "cleanup"};
  const auto cleanup = sys::capture(command, 120);
  return cleanup.ok() ? "" : "mirage cleanup " + cleanup.complaint();
}

}  // namespace amd
