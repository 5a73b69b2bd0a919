#include "gpu/probe.h"

#include "dejagnu/log_text.h"
#include "gpu/devices.h"
#include "host/inheritance.h"
#include "host/toolchains.h"
#include "model/symptom.h"

namespace gpu {

std::string probe_complaint(const sys::Output& output) {
  constexpr std::string_view kStep = "probe step: ";
  const auto* symptom = model::symptom_in(output.text);
  std::string step;
  std::string said;
  for (const auto line : sys::lines(output.text)) {
    if (line.starts_with(kStep)) {
      step = fmt::format(" while {}", line.substr(kStep.size()));
      if (symptom == nullptr) said.clear();
    } else if (symptom != nullptr ? sys::contains(line, symptom->message) : said.empty() || !step.empty()) {
      // Our own probe gives its error last, after any warnings of the runtime.
      if (!sys::trim(line).empty()) said = sys::shorten(sys::trim(line), 300);
    }
  }
  const std::string how = sys::Output{.exit = output.exit, .timed_out = output.timed_out}.complaint();
  return fmt::format("{}{}{}{}", how, step, said.empty() ? "" : ": ", said);
}

Probe::Probe(const model::Settings& settings, sys::Variables variables, fs::path shared)
    : settings_(settings), variables_(std::move(variables)), shared_(std::move(shared)) {}

std::optional<std::string> Probe::prepare(const std::vector<model::Gpu>& gpus,
                                          const std::function<bool()>& cancelled) {
  if (!settings_.gpu.probe.empty()) {
    argv_ = {"sh", "-c", settings_.gpu.probe};
    return std::nullopt;
  }
  auto obstacle = build(gpus, cancelled);
  if (!obstacle || !sys::contains(model::gpu_kind(gpus), "+")) return obstacle;
  // One kind that the compiler does not know, such as a processor's own graphics, leaves the others their
  // probe.
  std::map<std::string, std::optional<std::string>> by_target;
  std::vector<model::Gpu> known;
  for (const auto& gpu : gpus) {
    if (!by_target.contains(gpu.target)) by_target[gpu.target] = build({gpu}, cancelled);
    if (!by_target[gpu.target]) known.push_back(gpu);
  }
  argv_.clear();
  if (known.empty()) return obstacle;
  unbuilt_ = std::move(by_target);
  return build(known, cancelled);
}

std::optional<std::string> Probe::build(const std::vector<model::Gpu>& gpus,
                                        const std::function<bool()>& cancelled) {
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
  if (const auto kind = unbuilt_.find(gpu.target); kind != unbuilt_.end() && kind->second)
    return kind->second;
  sys::Command command{.argv = argv_, .variables = variables_};
  if (!gpu.id.empty()) pin({gpu}, command.variables);
  command = host::behind_launcher(settings_, std::move(command));
  const auto output = sys::capture(command, settings_.gpu.probe_timeout, cancelled);
  if (output.ok()) return std::nullopt;
  return "the probe " + probe_complaint(output);
}

}  // namespace gpu
