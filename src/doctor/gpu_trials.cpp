#include "doctor/gpu_trials.h"

#include <future>
#include <list>

#include "gpu/debug_limits.h"
#include "gpu/devices.h"
#include "gpu/leases.h"
#include "gpu/probe.h"
#include "model/symptom.h"
#include "sys/process.h"

namespace doctor {
namespace {

using model::Diagnoses;
using model::Diagnosis;
using model::Severity;

// The debugger reads the runtime's symbols, on top of what the probe itself takes.
constexpr double kTimeForDebugger = 60;

Diagnosis in_use(const std::string& subject) {
  return {Severity::warning, subject, "was not tried, since a run is using it",
          "try again when that run has ended"};
}

Diagnosis run_probe(const GpuTrials& trials, const model::Gpu& device) {
  const std::string subject = "GPU " + device.id;
  model::Settings settings = trials.settings;
  const bool ours = settings.gpu.probe.empty();
  if (ours && trials.program.empty()) {
    return {Severity::warning, subject, "was not probed, since the probe was not built",
            "mend the compiler, or give --gpu-probe"};
  }
  if (ours) settings.gpu.probe = "exec " + sys::shell_quote(trials.program.native());
  gpu::Probe probe(settings, trials.variables, {});
  probe.prepare({device}, {});
  const auto complaint = probe.complaint_about(device, {});
  if (!complaint) return {Severity::ok, subject, ours ? "runs a kernel" : "passes your probe"};
  return {trials.lack, subject, *complaint,
          "look for the driver's messages in dmesg; --gpus leaves the device out"};
}

// The debugger attaches to all devices of a process at once, so one trial does for all.
Diagnosis run_under_debugger(const GpuTrials& trials, const model::Gpu& device, gpu::LeaseTable& table) {
  const std::string subject = "GPU debugging";
  gpu::Lease turn(table, gpu::host_allows_one_debugger() ? sys::Strings{gpu::kHostLock} : sys::Strings());
  if (!turn.try_take()) return in_use(subject);
  sys::Command command{
      .argv = {trials.settings.debugger, "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run",
               "--args", trials.program, "runtime-only"},
      .variables = trials.variables,
      .directory = trials.program.parent_path()};
  gpu::pin({device}, command.variables);
  const auto output = sys::capture(command, kTimeForDebugger + trials.settings.gpu.probe_timeout);
  if (const auto* symptom = model::symptom_in(output.text)) {
    return {trials.lack, subject, fmt::format("under the debugger, the probe gets \"{}\"", symptom->message),
            std::string(symptom->explanation)};
  }
  if (sys::contains(output.text, " exited normally]"))
    return {Severity::ok, subject, "the GPU runtime starts under the debugger"};
  return {trials.lack, subject, "the debugger, running the probe, " + gpu::probe_complaint(output),
          "see the ptrace line, and check that the debugger and the runtime are of one ROCm release"};
}

}  // namespace

Diagnoses try_gpus(const GpuTrials& trials, const std::vector<model::Gpu>& gpus) {
  if (gpus.empty()) return {};
  gpu::LeaseTable table(trials.settings.gpu.lock_directory);
  std::list<gpu::Lease> leases;
  std::vector<std::future<Diagnosis>> probes;
  const model::Gpu* first_held = nullptr;
  // Side by side, since each hung device takes the whole time limit.
  for (const auto& device : gpus) {
    const bool held = leases.emplace_back(table, sys::Strings{gpu::lock_name(device)}).try_take();
    if (held && first_held == nullptr) first_held = &device;
    probes.push_back(std::async(std::launch::async, [&trials, &device, held] {
      return held ? run_probe(trials, device) : in_use("GPU " + device.id);
    }));
  }
  Diagnoses found;
  found.reserve(probes.size() + 1);
  for (auto& probe : probes) found.push_back(probe.get());
  if (trials.debug && !trials.program.empty() && first_held != nullptr)
    found.push_back(run_under_debugger(trials, *first_held, table));
  return found;
}

}  // namespace doctor
