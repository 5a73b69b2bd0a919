#pragma once

#include "blame/inquiry.h"
#include "blame/sides.h"

namespace blame {

// Runs the failed jobs of one toolchain in mixes of the two sides.
class Laboratory {
 public:
  using OnTrial = std::function<void(const model::Trial&)>;

  // Requests name jobs by their places in `jobs`.
  Laboratory(const Sides& sides, const model::Run& bad, model::JobResults jobs,
             live::ExecutionOptions execution, OnTrial on_trial);

  // See Lab.
  void carry_out(const std::vector<Request>& requests, Counts& counts) const;
  model::Trial trial_of(Parts mix, size_t job, const Count& count) const;

 private:
  Counts carry_out(const Request& request, int workers) const;
  void count(const model::JobResult& result, size_t job, Count& count) const;

  const Sides& sides_;
  const model::Run& bad_;
  model::JobResults jobs_;
  live::ExecutionOptions execution_;
  OnTrial on_trial_;
};

}  // namespace blame
