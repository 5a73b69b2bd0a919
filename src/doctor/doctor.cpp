#include "doctor/doctor.h"

#include "dejagnu/runtest.h"
#include "dejagnu/suite.h"
#include "doctor/gpu_trials.h"
#include "doctor/machine_checks.h"
#include "doctor/tool_checks.h"
#include "gpu/devices.h"
#include "host/inheritance.h"
#include "host/tool_variables.h"
#include "host/toolchains.h"
#include "model/symptom.h"
#include "runner/run_resources.h"
#include "runner/scratch.h"
#include "runner/tool_check.h"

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

// By toolchain. This is the check that a run makes before its first job.
using Faults = std::map<std::string, runner::ToolFault>;

Faults try_toolchains(const model::Settings& settings) {
  dejagnu::require_suite(settings.suite);
  const std::string file =
      dejagnu::select_files(settings.suite, dejagnu::default_selection(settings.suite)).at(0);
  const model::Run run{.settings = settings};
  const judge::Matcher matcher(run);
  const sys::TempDir scratch(runner::scratch_parent({}));
  const runner::RunResources resources(run, matcher, scratch.path(), scratch.path() / "kept", 1,
                                       {.off = true}, [] { return false; });
  Faults faults;
  for (const auto& toolchain : settings.toolchains) {
    if (auto fault = runner::try_tools(resources.context(), {{file, toolchain.name}}))
      faults[toolchain.name] = std::move(*fault);
  }
  return faults;
}

const runner::ToolFault* fault_of(const Faults& faults, runner::ToolFault::Part part) {
  const auto found = std::ranges::find(faults, part, [](const auto& one) { return one.second.part; });
  return found == faults.end() ? nullptr : &found->second;
}

Diagnoses check_tools(const model::Settings& settings, ToolChecks& tools, Severity lack_of_gpu_support) {
  using Part = runner::ToolFault::Part;
  Faults faults;
  const Diagnosis trial = trying("trial", [&] {
    faults = try_toolchains(settings);
    return "";
  });
  Diagnoses all =
      tools.debugger(fault_of(faults, Part::debugger), fault_of(faults, Part::python), lack_of_gpu_support);
  if (trial.severity != Severity::ok)
    all.push_back(
        {Severity::problem, "a trivial test", "cannot be started: " + trial.finding, "mend that first"});
  for (const auto& toolchain : settings.toolchains) {
    const auto fault = faults.find(toolchain.name);
    const bool stops = fault == faults.end() || fault->second.part == Part::python;
    if (!stops && fault->second.part != Part::debugger) {
      all.push_back({Severity::problem, toolchain.name + " C", fault->second.cause, fault->second.cure});
    } else if (trial.severity == Severity::ok) {
      all.push_back(
          {Severity::ok, toolchain.name + " C",
           fmt::format("{} builds a program{}", toolchain.cc, stops ? " that the debugger stops in" : "")});
    }
    append(all, tools.other_languages(toolchain));
  }
  return all;
}

Diagnosis check_gdbserver(const fs::path& debugger, const sys::Variables& variables) {
  auto server = dejagnu::gdbserver_beside(debugger);
  if (!server) server = sys::find_program("gdbserver", variables);
  if (server) return {Severity::ok, "gdbserver", *server};
  return {Severity::warning, "gdbserver",
          "there is none beside the debugger or on PATH, so gdb.server and the gdbserver boards cannot run",
          "install the debugger's own"};
}

// A full disk, say, makes every tool look broken.
Diagnoses with_known_cures(Diagnoses all) {
  for (auto& one : all) {
    if (const auto* symptom = model::symptom_in(one.finding)) one.cure = symptom->explanation;
  }
  return all;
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
  settings.toolchains = host::name_toolchains(request.toolchains, machine.variables);
  const gpu::Mode mode = request.gpu;

  ToolChecks tools(settings, machine.variables);
  Diagnoses all =
      check_tools(settings, tools, mode == gpu::Mode::required ? Severity::problem : Severity::warning);
  all.push_back(check_gdbserver(settings.debugger, machine.variables));
  all.push_back(trying("DejaGnu", [&] { return dejagnu::find_installation(machine.variables).runtest; }));
  all.push_back(trying("suite", [&] {
    dejagnu::require_suite(located.suite);
    return fmt::format("{} ({})", located.suite, located.suite_origin);
  }));
  append(all, check_tracing(machine));
  all.push_back(tools.attaching());
  append(all, check_core_files(machine));
  all.push_back(withheld_variables(settings));
  all.push_back(check_terminfo(machine));
  all.push_back(check_database_place(request.database));
  if (mode == gpu::Mode::off) return with_known_cures(all);

  const Severity lack =
      mode == gpu::Mode::required || tools.debugs_gpus() ? Severity::problem : Severity::warning;
  auto gpus = gpu::visible_gpus(machine.variables);
  if (!gpus.empty()) gpus = gpu::choose_gpus(gpus, settings.gpu.devices, machine.variables);
  append(all, check_gpus(machine, gpus, lack));
  all.push_back(tools.gpu_compiler(gpus, lack));
  try {
    append(all,
           try_gpus({settings, machine.variables, tools.gpu_probe(), tools.debugs_amd_gpus(), lack}, gpus));
  } catch (const sys::Error& error) {
    all.push_back({Severity::problem, "GPU probe", error.what(), "mend that, or give another --lock-dir"});
  }
  if (auto xnack = tools.xnack()) all.push_back(std::move(*xnack));
  return with_known_cures(all);
}

std::string start_notices(const model::Settings& settings) {
  const std::string why = settings.launcher.empty() ? why_no_cores({}) : "";
  return host::withheld_notice(settings) +
         (why.empty() ? "" : sys::printable("Crashes leave no core file here, since " + why) + "\n");
}

sys::Strings quick_checks(const model::Run& run, const fs::path& database) {
  const Machine machine{host::attempt_variables(run.settings)};
  Diagnoses all;
  // Behind a launcher, attempts run somewhere else.
  if (run.settings.launcher.empty() && run.policy.gpu_required && run.settings.gpu.devices.empty())
    all = check_gpus(machine, run.environment.gpus, Severity::problem);
  if (!database.empty()) all.push_back(check_database_place(database));
  sys::Strings remarks;
  for (const auto& one : all) {
    if (one.severity != Severity::ok)
      remarks.push_back(fmt::format("{}: {}. Cure: {}.", one.subject, one.finding, one.cure));
  }
  return remarks;
}

}  // namespace doctor
