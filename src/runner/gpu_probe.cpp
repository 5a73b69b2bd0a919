#include "runner/gpu_probe.h"

#include <set>

#include "dejagnu/log_text.h"
#include "host/gpus.h"
#include "host/toolchains.h"
#include "sys/machine.h"

namespace runner {

GpuProbe::GpuProbe(const model::Settings& settings, sys::Variables variables, fs::path shared)
    : settings_(settings), variables_(std::move(variables)), shared_(std::move(shared)) {}

std::optional<std::string> GpuProbe::prepare(const std::vector<model::Gpu>& gpus,
                                             const std::function<bool()>& cancelled) {
  if (!settings_.gpu.probe.empty()) {
    argv_ = {"sh", "-c", settings_.gpu.probe};
    return std::nullopt;
  }
  const bool nvidia = gpus.at(0).vendor == model::Vendor::nvidia;
  sys::Strings build = host::gpu_compiler(nvidia ? host::GpuLanguage::cuda : host::GpuLanguage::hip,
                                          settings_.hip_compiler, variables_);
  if (build.empty())
    return fmt::format("there is no {} to build the probe", nvidia ? "nvcc" : "HIP compiler");
  std::set<std::string> targets;
  for (const auto& gpu : gpus) {
    if (gpu.target.empty() || !targets.insert(gpu.target).second) continue;
    build.push_back(nvidia ? fmt::format("-gencode=arch=compute_{0},code=sm_{0}", gpu.target.substr(3))
                           : "--offload-arch=" + gpu.target);
  }
  const fs::path program = shared_ / "gpu-probe";
  // hipcc hands its arguments to a shell, so the source too must have a safe path.
  fs::copy_file(sys::data_directory() / "harness/gpu/probe.hip", shared_ / "gpu-probe.cpp");
  build.insert(build.end(), {shared_ / "gpu-probe.cpp", "-o", program});
  const auto built =
      sys::capture({.argv = build, .variables = variables_, .directory = shared_}, 300, cancelled);
  if (!built.ok())
    return fmt::format("{} cannot build the probe: {}", build[0], dejagnu::compiler_error_line(built.text));
  argv_ = settings_.launcher;
  argv_.push_back(program);
  return std::nullopt;
}

std::optional<std::string> GpuProbe::complaint_about(const model::Gpu& gpu,
                                                     const std::function<bool()>& cancelled) const {
  if (!exists()) return std::nullopt;
  sys::Command command{.argv = argv_, .variables = variables_};
  host::pin({gpu}, command.variables);
  const auto output = sys::capture(command, settings_.gpu.probe_timeout, cancelled);
  if (output.ok()) return std::nullopt;
  return "the probe " + output.complaint();
}

}  // namespace runner
