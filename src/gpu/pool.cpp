#include "gpu/pool.h"

#include <span>
#include <utility>

#include "gpu/debug_limits.h"
#include "gpu/devices.h"
#include "sys/clock.h"
#include "sys/machine.h"

namespace gpu {
namespace {

// A driver that is recovering a device by itself gets this long before the second and last probe.
constexpr double kRecoveryPause = 2;

}  // namespace

Pool::Pool(const model::Run& run, const sys::Variables& variables, const fs::path& shared, int workers)
    : settings_(run.settings),
      must_probe_(run.settings.gpu.probe_before_each_file),
      leases_(run.settings.gpu.lock_directory),
      probe_(run.settings, variables, shared) {
  const auto& gpus = run.environment.gpus;
  if (!gpus.empty() && gpus[0].vendor == model::Vendor::amd && host_allows_one_debugger())
    host_lease_ = {kHostLock};
  all_leases_ = host_lease_;
  for (const auto& gpu : gpus) all_leases_.push_back(lock_name(gpu));
  const bool wanted = std::ranges::any_of(run.plan, [](const model::Job& job) {
    return job.gpu != model::GpuNeed::none && job.left_out.empty();
  });
  if (!(wanted || must_probe_) || gpus.empty()) return;
  for (const auto& gpu : gpus) devices_.push_back({gpu});
  // An unusable --lock-dir is a set-up error, and should be one before any test runs.
  request({});
  // One holds the device while the next ones compile. More in line would leave some devices idle at the end.
  most_pinned_ = 1 + std::clamp(workers / static_cast<int>(devices_.size()), 1, 3);
  commissioning_ = std::thread([this] { commission(); });
}

Pool::~Pool() {
  closing_ = true;
  if (commissioning_.joinable()) commissioning_.join();
}

void Pool::commission() {
  const auto cancelled = [this] { return closing_.load(); };
  const auto guarded = [this](std::span<Device> devices, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      for (auto& device : devices) retire(device, error.what(), std::nullopt);
    }
  };
  guarded(devices_, [&] {
    std::vector<model::Gpu> gpus;
    for (const auto& device : devices_) gpus.push_back(device.gpu);
    if (const auto obstacle = probe_.prepare(gpus, cancelled); obstacle && !cancelled()) {
      if (must_probe_) throw sys::Error(*obstacle);
      const std::lock_guard lock(mutex_);
      news_.remarks.push_back(
          fmt::format("The GPUs were not probed: {}. --gpu-probe gives a probe of your own.", *obstacle));
    }
  });
  std::vector<std::jthread> probes;
  for (auto& device : devices_) {
    probes.emplace_back([&] { guarded({&device, 1}, [&] { examine(device, std::nullopt, cancelled); }); });
  }
}

bool Pool::can_ever_place(model::GpuNeed need) const {
  const std::lock_guard lock(mutex_);
  const size_t usable = std::ranges::count_if(devices_, [](auto& one) { return one.health != Health::sick; });
  // With one device left, a file that needs several would skip itself and look fine.
  return usable >= std::min<size_t>(devices_.size(), need == model::GpuNeed::all ? 2 : 1);
}

Pool::Device* Pool::choose(const DeviceRequest& wanted) {
  std::vector<Device*> fitting;
  for (auto& device : devices_) {
    if (device.health != Health::sick) fitting.push_back(&device);
  }
  const auto prefer = [&](auto fits) {
    if (std::ranges::any_of(fitting, fits)) std::erase_if(fitting, std::not_fn(fits));
  };
  prefer([&](const Device* device) { return device->gpu.id == wanted.same_as; });
  prefer([&](const Device* device) { return !sys::has(wanted.other_than, device->gpu.id); });
  prefer([&](const Device* device) { return device->gpu.target == wanted.kind; });
  // On a GPU board nothing can be done ahead of the lease, so there is no point in lining up.
  const int most = wanted.need == model::GpuNeed::throughout ? 1 : most_pinned_;
  std::erase_if(fitting, [&](const Device* device) {
    return device->health != Health::healthy || device->pinned >= most;
  });
  const auto least =
      std::ranges::min_element(fitting, [](auto* a, auto* b) { return a->pinned < b->pinned; });
  return least == fitting.end() ? nullptr : *least;
}

std::optional<Placement> Pool::place(const DeviceRequest& wanted) {
  const std::lock_guard lock(mutex_);
  const Device* chosen = choose(wanted);
  const bool sees_all = wanted.need == model::GpuNeed::all;
  const bool any_unprobed =
      std::ranges::any_of(devices_, [](auto& one) { return one.health == Health::unprobed; });
  if (chosen == nullptr || ((sees_all || wanted.alone) && any_unprobed)) return std::nullopt;
  Placement placement{.leased = host_lease_};
  for (auto& device : devices_) {
    if (device.health != Health::healthy) continue;
    if (sees_all || &device == chosen) {
      placement.visible.push_back(device.gpu);
      ++device.pinned;
    }
    if (sees_all || wanted.alone || &device == chosen) placement.leased.push_back(lock_name(device.gpu));
  }
  return placement;
}

std::optional<Placement> Pool::all_devices() const {
  const std::lock_guard lock(mutex_);
  Placement all;
  for (const auto& device : devices_) {
    if (device.health == Health::unprobed) return std::nullopt;
    all.visible.push_back(device.gpu);
  }
  return all;
}

void Pool::vacate(const Placement& placement) {
  const std::lock_guard lock(mutex_);
  for (const auto& gpu : placement.visible) --devices_[index_of(gpu)].pinned;
}

std::unique_ptr<Lease> Pool::request(const Placement& placement) {
  return std::make_unique<Lease>(leases_, placement.leased.empty() ? all_leases_ : placement.leased);
}

void Pool::note_holder(const Placement& placement, const model::JobKey& job) {
  const std::lock_guard lock(mutex_);
  for (const auto& gpu : placement.visible) {
    auto& holders = devices_[index_of(gpu)].holders;
    if (holders.empty() || holders.back() != job) holders.push_back(job);
  }
}

bool Pool::is_sick(const Placement& placement) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(placement.visible,
                             [&](const auto& gpu) { return devices_[index_of(gpu)].health == Health::sick; });
}

bool Pool::examine(const Placement& placement, const std::optional<model::JobKey>& suspect,
                   const std::function<bool()>& cancelled) {
  bool found_sick = false;
  for (const auto& gpu : placement.visible)
    found_sick = examine(devices_[index_of(gpu)], suspect, cancelled) || found_sick;
  return found_sick;
}

bool Pool::examine(Device& device, const std::optional<model::JobKey>& suspect,
                   const std::function<bool()>& cancelled) {
  std::optional<std::string> complaint;
  if (probe_.exists()) {
    Lease lease(leases_, {lock_name(device.gpu)}, Lease::Turn::first);
    while (!lease.try_take() && !cancelled()) sys::sleep_for(0.01);
    if (cancelled() || is_sick({.visible = {device.gpu}})) return false;
    complaint = complaint_about(device.gpu, cancelled);
    if (cancelled()) return false;
    if (complaint) retire(device, *complaint, suspect);
  }
  if (complaint) return true;
  const std::lock_guard lock(mutex_);
  if (device.health == Health::unprobed) device.health = Health::healthy;
  news_.probe_passed = news_.probe_passed || probe_.exists();
  return false;
}

std::optional<std::string> Pool::complaint_about(const model::Gpu& gpu,
                                                 const std::function<bool()>& cancelled) const {
  if (auto complaint = probe_.complaint_about(gpu, cancelled); !complaint || cancelled()) return complaint;
  sys::sleep_for(kRecoveryPause);
  return probe_.complaint_about(gpu, cancelled);
}

bool Pool::vouches_for(const Placement& placement, const std::function<bool()>& cancelled) {
  // Only a healthy device is given out.
  if (!placement.visible.empty()) return probe_.exists();
  if (settings_.launcher.empty() || knows_devices()) return false;
  // An emulator makes a new device for each attempt.
  if (!settings_.gpu.emulated.empty() && settings_.gpu.probe.empty()) return true;
  const std::lock_guard lock(launcher_mutex_);
  if (!launcher_healthy_) launcher_healthy_ = probe_launcher(cancelled);
  return *launcher_healthy_;
}

bool Pool::probe_launcher(const std::function<bool()>& cancelled) {
  std::optional<std::string> complaint;
  // Nothing is known of the device, so the probe is not pinned, and each vendor's compiler gets its turn.
  for (const model::Gpu& gpu :
       {model::Gpu{.target = "native"}, model::Gpu{.vendor = model::Vendor::nvidia}}) {
    auto trouble = probe_.prepare({gpu}, cancelled);
    if (!trouble) trouble = complaint_about(gpu, cancelled);
    if (!trouble || !complaint) complaint = trouble;
    if (!trouble || !settings_.gpu.probe.empty()) break;
  }
  if (cancelled()) return false;
  const std::lock_guard lock(mutex_);
  if (complaint) {
    news_.remarks.push_back(fmt::format(
        "No healthy GPU was found behind the launcher: {}. --gpu-probe gives a probe of your own.",
        *complaint));
  }
  news_.probe_passed = !complaint;
  return !complaint;
}

void Pool::retire(Device& device, const std::string& cause, const std::optional<model::JobKey>& suspect) {
  const std::lock_guard lock(mutex_);
  device.health = Health::sick;
  model::SickGpu sick{
      .host = sys::host_name(), .device = device.gpu.id, .time = sys::wall_time(), .cause = cause};
  // Another job may have slipped in between the suspect's failure and the probe.
  auto holder = std::find(device.holders.rbegin(), device.holders.rend(), suspect);
  if (holder == device.holders.rend()) holder = device.holders.rbegin();
  if (holder != device.holders.rend()) sick.last_job = *holder++;
  if (holder != device.holders.rend()) sick.previous_job = *holder;
  news_.sick.push_back(std::move(sick));
}

Pool::News Pool::take_news() {
  const std::lock_guard lock(mutex_);
  return std::exchange(news_, {});
}

size_t Pool::index_of(const model::Gpu& gpu) const {
  return std::ranges::find_if(devices_, [&](auto& one) { return one.gpu.id == gpu.id; }) - devices_.begin();
}

}  // namespace gpu
