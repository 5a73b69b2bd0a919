#include "runner/next_attempt.h"

namespace runner {

int next_timeout(const model::Settings& settings, const std::vector<const model::Attempt*>& counted) {
  for (const auto* attempt : counted) {
    for (const auto& failure : attempt->failures) {
      if (failure.kind == model::Kind::timeout) return std::max(settings.timeout, settings.retry_timeout);
    }
  }
  return settings.timeout;
}

gpu::DeviceRequest next_device_request(const model::Run& run, const model::Job& job,
                                       const std::vector<const model::Attempt*>& counted) {
  gpu::DeviceRequest wanted{.need = job.gpu};
  const auto retry = static_cast<int>(counted.size());
  if (retry == 0 || counted[0]->gpus.empty()) return wanted;
  wanted.kind = counted[0]->gpu_kind;
  const bool has_choice =
      job.gpu != model::GpuNeed::all && run.environment.gpus.size() > run.sick_gpus.size() + 1;
  wanted.alone = retry == run.settings.retries && retry >= (has_choice ? 3 : 2);
  if (retry == 1 || wanted.alone) {
    wanted.same_as = counted[0]->gpus[0];
  } else {
    for (const auto* attempt : counted)
      wanted.other_than.insert(wanted.other_than.end(), attempt->gpus.begin(), attempt->gpus.end());
  }
  return wanted;
}

}  // namespace runner
