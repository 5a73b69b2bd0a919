#include "gpu/probe.h"

#include "dejagnu/log_text.h"
#include "gpu/devices.h"
#include "host/inheritance.h"
#include "host/toolchains.h"

namespace gpu {

Probe::Probe(const model::Settings& settings, sys::Variables variables, fs::path shared)
    : settings_(settings), variables_(std::move(variables)), shared_(std::move(shared)) {}

std::optional<std::string> Probe::prepare(const std::vector<model::Gpu>& gpus,
                                          const std::function<bool()>& cancelled) {
  if (!settings_.gpu.probe.empty()) {
    argv_ = {"sh", "-c", settings_.gpu.probe};
    return std::nullopt;
  }
  const sys::Strings build = host::gpu_probe_build(gpus, settings_.hip_compiler, variables_, shared_);
  if (build.empty()) return "there is no GPU compiler to build the probe";
  const auto built = sys::capture(
      host::behind_launcher(settings_, {.argv = build, .variables = variables_, .directory = shared_}), 300,
      cancelled);
  if (!built.ok())
    return fmt::format("{} cannot build the probe: {}", build[0], dejagnu::compiler_error_line(built.text));
  argv_ = {shared_ / "gpu-probe"};
  return std::nullopt;
}

std::optional<std::string> Probe::complaint_about(const model::Gpu& gpu,
                                                  const std::function<bool()>& cancelled) const {
  if (!exists()) return std::nullopt;
  sys::Command command{.argv = argv_, .variables = variables_};
  if (!gpu.id.empty()) pin({gpu}, command.variables);
  command = host::behind_launcher(settings_, std::move(command));
  const auto output = sys::capture(command, settings_.gpu.probe_timeout, cancelled);
  if (output.ok()) return std::nullopt;
  return "the probe " + output.complaint();
}

}  // namespace gpu
