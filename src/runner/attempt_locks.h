#pragma once

#include "gpu/pool.h"

namespace runner {

// The locks that one attempt holds or waits for. The suite's GPU lock stands for the leases of the
// attempt's own devices; any other lock, such as the port counter's, is shared by the run.
class AttemptLocks {
 public:
  enum class Emulated { no, yes };

  AttemptLocks(gpu::Pool& pool, gpu::LeaseTable& suite_locks, const gpu::Placement& placement,
               model::JobKey job, Emulated emulated);

  // Asks for the devices until release_all(), whatever the suite does with its lock.
  void request_gpu_throughout();
  void request(const std::string& name);
  void release(const std::string& name);
  void release_all() { leases_.clear(); }

  // True at the moment when the pending request is granted.
  bool try_grant();
  bool waiting() const { return pending_.has_value(); }
  bool holds_gpu() const;

 private:
  gpu::Pool& pool_;
  gpu::LeaseTable& suite_locks_;
  const gpu::Placement& placement_;
  model::JobKey job_;
  Emulated emulated_;
  bool throughout_ = false;
  // A null lease needs no waiting: the attempt has an emulated GPU to itself.
  std::map<std::string, std::unique_ptr<gpu::Lease>, std::less<>> leases_;
  std::optional<std::string> pending_;
};

}  // namespace runner
