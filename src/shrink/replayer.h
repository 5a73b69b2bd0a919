#pragma once

#include "gpu/pool.h"
#include "repro/repro.h"
#include "shrink/files.h"
#include "shrink/script.h"

namespace shrink {

// Writes a bug report's files and runs its script, where the repro's try ran: in a sandbox, behind its
// launcher, and with its GPUs, which it holds for as long as it lives.
class Replayer {
 public:
  Replayer(const repro::Repro& repro, const Files& files);

  struct Outcome {
    bool shows = false;
    Printed printed;
    double seconds = 0;
  };

  bool uses_gpu() const { return lease_ != nullptr; }
  // From now on a report has everything that the test left, and not only what its commands name.
  void take_all_outputs() { all_outputs_ = true; }
  Files::Needs write(const std::string& commands, const Script& script, const fs::path& directory) const;
  // Any thread may call it.
  Outcome run(const std::string& commands, const Script& script) const;

 private:
  const repro::Repro& repro_;
  const Files& files_;
  std::vector<model::Gpu> gpus_;
  // The pool refers to it.
  model::Run holder_;
  std::optional<gpu::Pool> pool_;
  std::unique_ptr<gpu::Lease> lease_;
  bool all_outputs_ = false;
};

}  // namespace shrink
