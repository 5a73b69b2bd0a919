#include "doctor/doctor.h"

#include "dejagnu/runtest.h"
#include "dejagnu/suite.h"
#include "doctor/machine_checks.h"
#include "doctor/tool_checks.h"
#include "gpu/devices.h"
#include "host/inheritance.h"
#include "host/tool_variables.h"
#include "host/toolchains.h"

namespace doctor {
namespace {

using model::Diagnoses;
using model::Diagnosis;
using model::Severity;

void append(Diagnoses& all, const Diagnoses& more) { all.insert(all.end(), more.begin(), more.end()); }

// These errors name their own cure.
Diagnosis trying(const std::string& subject, const std::function<std::string()>& attempt) {
  try {
    return {Severity::ok, subject, attempt()};
  } catch (const sys::Error& error) {
    return {Severity::problem, subject, error.what()};
  }
}

Diagnosis withheld_variables(const model::Settings& settings) {
  const sys::Strings names = host::withheld_names(settings);
  return {Severity::ok, "environment",
          names.empty() ? "tests get every variable"
                        : "tests get these only with --pass-env: " + sys::join(names, ", ")};
}

}  // namespace

Diagnoses diagnose(const Request& request) {
  const host::Located located = host::locate(request.places);
  model::Settings settings = request.settings;
  settings.debugger = located.debugger;
  settings.rocm = located.rocm;
  settings.suite = located.suite;
  const Machine machine{host::tool_variables(settings)};
  const gpu::Mode mode = request.gpu;

  ToolChecks tools(settings, machine.variables);
  Diagnoses all = tools.debugger(mode == gpu::Mode::required ? Severity::problem : Severity::warning);
  all.push_back(trying("DejaGnu", [&] { return dejagnu::find_installation(machine.variables).runtest; }));
  all.push_back(trying("suite", [&] {
    dejagnu::require_suite(located.suite);
    return fmt::format("{} ({})", located.suite, located.suite_origin);
  }));
  for (const auto& toolchain : host::name_toolchains(request.toolchains, machine.variables)) {
    append(all, tools.toolchain(toolchain));
  }
  append(all, check_tracing(machine));
  all.push_back(tools.attaching());
  append(all, check_core_files(machine));
  all.push_back(withheld_variables(settings));
  all.push_back(check_terminfo(machine));
  all.push_back(check_database_place(request.database));
  if (mode == gpu::Mode::off) return all;

  const Severity lack =
      mode == gpu::Mode::required || tools.debugs_gpus() ? Severity::problem : Severity::warning;
  const auto gpus = gpu::visible_gpus(machine.variables);
  append(all, check_gpus(machine, gpus, lack));
  all.push_back(tools.gpu_compiler(gpus, lack));
  if (auto xnack = tools.xnack()) all.push_back(std::move(*xnack));
  return all;
}

sys::Strings quick_checks(const model::Run& run, const fs::path& database) {
  const Machine machine{host::attempt_variables(run.settings)};
  Diagnoses all;
  // Behind a launcher, attempts run somewhere else.
  if (run.settings.launcher.empty()) {
    all = check_tracing(machine);
    std::erase_if(all, [](const Diagnosis& one) { return one.severity != Severity::problem; });
    if (run.policy.gpu_required && run.settings.gpu.devices.empty()) {
      append(all, check_gpus(machine, run.environment.gpus, Severity::problem));
    }
  }
  if (!database.empty()) all.push_back(check_database_place(database));
  sys::Strings remarks;
  for (const auto& one : all) {
    if (one.severity != Severity::ok)
      remarks.push_back(fmt::format("{}: {}. Cure: {}.", one.subject, one.finding, one.cure));
  }
  return remarks;
}

}  // namespace doctor
