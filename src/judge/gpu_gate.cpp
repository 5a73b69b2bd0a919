#include "judge/gpu_gate.h"

#include <fmt/format.h>

#include "judge/skips.h"

namespace judge {
namespace {

using model::JobResult;

bool passed_on_gpu(const JobResult& job) {
  return job.deciding != nullptr && job.deciding->passes_on_gpu > 0;
}

bool answers_for_itself(const JobResult& job, const Matcher& matcher) {
  if (job.may_skip || passed_on_gpu(job)) return true;
  // It never got to its lock. Had it skipped something, that might have been the part that needs the GPU.
  return job.deciding != nullptr && job.deciding->gpus_healthy &&
         tally(job.deciding->checks)[model::Outcome::pass] > 0 &&
         has_only_declared_skips(*job.deciding, matcher, matcher.applying_to(job.key()));
}

std::string why_no_pass(const JobResult& job) {
  if (!job.reason.empty() || job.deciding == nullptr) return job.reason;
  if (job.deciding->gpus_healthy || tally(job.deciding->checks)[model::Outcome::pass] == 0)
    return "none passed under the suite's GPU lock";
  return job.deciding->gpus.empty() ? "no healthy GPU was found; --gpus names one"
                                    : "no GPU is known to be healthy; --gpu-probe gives a probe";
}

}  // namespace

std::optional<std::string> gpu_shortfall(const model::JobResults& jobs, const Matcher& matcher) {
  const JobResult* example = nullptr;
  for (const JobResult* job : jobs) {
    if (job->job->gpu == model::GpuNeed::none) continue;
    // A file that takes no lock where the suite has one may never touch its device.
    if (passed_on_gpu(*job) && job->job->locking != model::GpuLocking::none) return std::nullopt;
    if (!answers_for_itself(*job, matcher) && (example == nullptr || example->reason.empty())) example = job;
  }
  if (example == nullptr) return std::nullopt;
  return fmt::format(
      "GPU jobs were required, and none passed a check on a GPU ({}); --gpu off leaves them out",
      why_no_pass(*example));
}

}  // namespace judge
