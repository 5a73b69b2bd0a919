#include "runner/attempt_locks.h"

#include "dejagnu/record.h"

namespace runner {

using dejagnu::kGpuLock;

AttemptLocks::AttemptLocks(gpu::Pool& pool, gpu::LeaseTable& suite_locks, const gpu::Placement& placement,
                           model::JobKey job, Emulated emulated)
    : pool_(pool),
      suite_locks_(suite_locks),
      placement_(placement),
      job_(std::move(job)),
      emulated_(emulated) {}

void AttemptLocks::request_gpu_throughout() {
  throughout_ = true;
  request(std::string(kGpuLock));
}

void AttemptLocks::request(const std::string& name) {
  pending_ = name;
  if (leases_.contains(name)) return;
  if (name == kGpuLock && emulated_ == Emulated::yes) {
    leases_[name] = nullptr;
  } else if (name == kGpuLock && pool_.knows_devices()) {
    leases_[name] = pool_.request(placement_);
  } else {
    leases_[name] = std::make_unique<gpu::Lease>(suite_locks_, sys::Strings{name});
  }
}

void AttemptLocks::release(const std::string& name) {
  if (name != kGpuLock || !throughout_) leases_.erase(name);
}

bool AttemptLocks::try_grant() {
  if (!pending_) return false;
  const auto& lease = leases_[*pending_];
  if (lease && !lease->try_take()) return false;
  if (pending_ == kGpuLock) pool_.note_holder(placement_, job_);
  pending_.reset();
  return true;
}

bool AttemptLocks::holds_gpu() const { return leases_.contains(kGpuLock) && pending_ != kGpuLock; }

}  // namespace runner
