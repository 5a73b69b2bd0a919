#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include "gpu/leases.h"
#include "gpu/probe.h"
#include "model/event.h"

namespace gpu {

// Where an attempt would like to run.
struct DeviceRequest {
  model::GpuNeed need = model::GpuNeed::one;
  // Ids of devices, for retries that should tell the test from the device.
  std::string same_as;
  sys::Strings other_than;
  // The target to prefer among those, since only a pass on the same kind clears a failure.
  std::string kind;
  bool alone = false;
};

struct Placement {
  // The devices that the attempt sees, and those that it leases.
  std::vector<model::Gpu> visible;
  sys::Strings leased;
};

// The run's devices: which are healthy, who is pinned to each, and who holds it. Safe for many threads.
// Nothing here ever resets a device.
class Pool {
 public:
  // Probes every device in the background, so that CPU jobs need not wait for that.
  Pool(const model::Run& run, const sys::Variables& variables, const fs::path& shared, int workers);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  bool empty() const { return devices_.empty(); }
  // False once too few healthy devices are left.
  bool can_ever_place(model::GpuNeed need) const;
  // Nothing while the fitting devices are still unprobed, or have enough attempts lined up.
  std::optional<Placement> place(const DeviceRequest& wanted);
  void vacate(const Placement& placement);

  // Also where no job was planned to use them.
  bool knows_devices() const { return !all_leases_.empty(); }
  // An attempt that was placed nowhere sees every device, and so asks for them all.
  std::unique_ptr<Lease> request(const Placement& placement);
  void note_holder(const Placement& placement, const model::JobKey& job);
  bool is_sick(const Placement& placement) const;
  // All devices, once each has had its first probe.
  std::optional<Placement> all_devices() const;

  // Probes the visible devices under their leases, and takes one that stays sick out of use. `suspect` is
  // the job whose failure prompted this. True if this very call found one sick.
  bool examine(const Placement& placement, const std::optional<model::JobKey>& suspect,
               const std::function<bool()>& cancelled);

  // Whether what an attempt had is known to be a healthy GPU. A launcher that brings its own devices is
  // probed at the first call.
  bool vouches_for(const Placement& placement, const std::function<bool()>& cancelled);

  struct News {
    std::vector<model::SickGpu> sick;
    sys::Strings remarks;
    bool probe_passed = false;
  };
  News take_news();

 private:
  enum class Health { unprobed, healthy, sick };
  struct Device {
    model::Gpu gpu;
    Health health = Health::unprobed;
    int pinned = 0;
    // The most recent last.
    std::vector<model::JobKey> holders;
  };

  void commission();
  bool examine(Device& device, const std::optional<model::JobKey>& suspect,
               const std::function<bool()>& cancelled);
  std::optional<std::string> complaint_about(const model::Gpu& gpu,
                                             const std::function<bool()>& cancelled) const;
  bool probe_launcher(const std::function<bool()>& cancelled);
  void retire(Device& device, const std::string& cause, const std::optional<model::JobKey>& suspect);
  Device* choose(const DeviceRequest& wanted);
  size_t index_of(const model::Gpu& gpu) const;

  const model::Settings& settings_;
  // The host's lease, where debuggers must take turns there.
  sys::Strings host_lease_;
  sys::Strings all_leases_;
  std::mutex launcher_mutex_;
  std::optional<bool> launcher_healthy_;
  mutable std::mutex mutex_;
  std::vector<Device> devices_;
  bool must_probe_;
  int most_pinned_ = 2;
  News news_;
  LeaseTable leases_;
  Probe probe_;
  std::atomic<bool> closing_ = false;
  std::thread commissioning_;
};

}  // namespace gpu
