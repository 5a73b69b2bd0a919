#include "doctor/machine_checks.h"

#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/amd_runtime.h"
#include "sys/files.h"
#include "sys/launch.h"

namespace doctor {
namespace {

using model::Diagnoses;
using model::Diagnosis;
using model::Severity;

constexpr const char* kContainerCure =
    "in a container, add --cap-add SYS_PTRACE --security-opt seccomp=unconfined";

std::string setting(const Machine& machine, const char* path) {
  return sys::first_line(sys::read_if_there(machine.root / path));
}

std::string status_field(const Machine& machine, std::string_view name) {
  const std::string status = sys::read_if_there(machine.root / "proc/self/status");
  for (const auto line : sys::lines(status)) {
    if (line.starts_with(name)) return std::string(sys::trim(line.substr(name.size())));
  }
  return {};
}

bool may_trace_any_process(const Machine& machine) {
  constexpr unsigned kCapSysPtrace = 19;
  return (std::strtoull(status_field(machine, "CapEff:").c_str(), nullptr, 16) >> kCapSysPtrace & 1U) != 0;
}

bool child_can_be_traced() {
  // If we are traced ourselves, as under strace -f, the answer says nothing about the machine.
  return sys::can_trace_a_child() || status_field({}, "TracerPid:") != "0";
}

Diagnosis check_device_file(const fs::path& path, const std::string& shown, Severity lack) {
  struct stat info {};
  if (stat(path.c_str(), &info) != 0) {
    return {lack, shown, "does not exist",
            "load the amdgpu driver; in a container, add --device /dev/kfd --device /dev/dri"};
  }
  if (sys::can_open(path)) return {Severity::ok, shown, "can be opened"};
  const group* owner = getgrgid(info.st_gid);
  const std::string name = owner != nullptr ? owner->gr_name : std::to_string(info.st_gid);
  if (group_member(info.st_gid) != 0) {
    return {lack, shown, fmt::format("cannot be opened, though you are in its group {}", name),
            "ask Slurm or the container for a GPU"};
  }
  return {
      lack, shown, fmt::format("cannot be opened: you are not in its group {}", name),
      fmt::format("sudo usermod -aG {0} $USER and log in again; in a container, add --group-add {0}", name)};
}

// One that can be opened if there is one, since a job may be granted only some.
fs::path a_render_node(const Machine& machine) {
  fs::path found = machine.root / "dev/dri/renderD128";
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(machine.root / "dev/dri", absent)) {
    if (!entry.path().filename().native().starts_with("renderD")) continue;
    found = entry.path();
    if (sys::can_open(found)) break;
  }
  return found;
}

Diagnosis check_render_nodes(const Machine& machine, const gpu::AmdDevices& amd, Severity lack) {
  if (amd.forbidden_node.empty()) return check_device_file(a_render_node(machine), "/dev/dri", lack);
  Diagnosis found = check_device_file(amd.forbidden_node, "/dev/dri", lack);
  found.finding = fmt::format("{} {}", amd.forbidden_node.filename(), found.finding);
  return found;
}

Diagnosis check_visible(const Machine& machine, const gpu::AmdDevices& amd,
                        const std::vector<model::Gpu>& gpus, Severity lack) {
  if (!amd.blockage.empty()) {
    return {
        lack, "GPUs", fmt::format("{}, which hides every GPU from the runtime", amd.blockage),
        amd.forbidden_node.empty()
            ? "mend that"
            : "mend that; to keep a GPU from a user, deny it in a cgroup or leave it out of the container"};
  }
  sys::Strings names;
  for (const auto& gpu : gpus) names.push_back(fmt::format("{}: {} ({})", gpu.id, gpu.model, gpu.target));
  if (sys::contains(gpu_kind(gpus), "+")) {
    return {Severity::warning, "GPUs", "of mixed kinds: " + sys::join(names, ", "),
            "results then depend on where a job lands; choose one kind with --gpus"};
  }
  if (!gpus.empty())
    return {Severity::ok, "GPUs", fmt::format("{}; driver {}", sys::join(names, ", "), gpus[0].driver)};
  sys::Strings lists;
  for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (machine.variables.contains(name))
      lists.push_back(fmt::format("{} is \"{}\"", name, machine.variables.at(name)));
  }
  if (!lists.empty()) {
    return {
        lack, "GPUs", "none is visible, and " + sys::join(lists, " and "),
        lists.size() == 1 ? "correct or unset it" : "set only one, since the second counts within the first"};
  }
  return {lack, "GPUs", "none is visible", "GPU tests will be skipped; --gpu off leaves them out"};
}

std::optional<Diagnosis> check_slurm(const Machine& machine, bool has_gpu, Severity lack) {
  const auto job = machine.variables.find("SLURM_JOB_ID");
  if (job != machine.variables.end()) {
    if (has_gpu) return Diagnosis{Severity::ok, "Slurm", fmt::format("job {} has a GPU", job->second)};
    return Diagnosis{lack, "Slurm", fmt::format("job {} was granted no GPU on this node", job->second),
                     "add --gpus=1 or --gres=gpu:1 to sbatch or srun; after salloc, start dejaroc with srun"};
  }
  if (has_gpu || !sys::find_program("sbatch", machine.variables)) return std::nullopt;
  return Diagnosis{lack, "Slurm",
                   "this looks like a login node: it has sbatch and no GPU, and this is no job",
                   "use srun --gpus=1 dejaroc ..., or dejaroc run --slurm N"};
}

}  // namespace

Diagnoses check_tracing(const Machine& machine) {
  Diagnoses found;
  const bool filtered = status_field(machine, "Seccomp:") == "2";
  if (!child_can_be_traced()) {
    found.push_back({Severity::problem, "ptrace",
                     filtered ? "is refused, under a seccomp filter" : "is refused", kContainerCure});
  } else if (filtered) {
    found.push_back({Severity::warning, "ptrace",
                     "works, but a seccomp filter may keep GDB from turning off address randomization",
                     kContainerCure});
  } else {
    found.push_back({Severity::ok, "ptrace", "a process may trace its child"});
  }
  const std::string scope = setting(machine, "proc/sys/kernel/yama/ptrace_scope");
  if (scope.empty() || scope == "0" || (scope != "3" && may_trace_any_process(machine))) {
    found.push_back({Severity::ok, "Yama", "does not limit attaching"});
  } else {
    found.push_back({scope == "1" ? Severity::warning : Severity::problem, "Yama",
                     fmt::format("ptrace_scope is {} and SYS_PTRACE is not granted, so {} tests fail", scope,
                                 scope == "1" ? "attach" : "most"),
                     fmt::format("sudo sysctl kernel.yama.ptrace_scope=0; {}", kContainerCure)});
  }
  return found;
}

Diagnoses check_core_files(const Machine& machine) {
  const std::string pattern = setting(machine, "proc/sys/kernel/core_pattern");
  Diagnosis place{Severity::ok, "core_pattern", pattern};
  if (pattern.starts_with('|') || pattern.starts_with('/') || pattern.starts_with('@')) {
    place = {Severity::warning, "core_pattern",
             fmt::format("\"{}\" sends cores where tests do not find them", pattern),
             "sudo sysctl kernel.core_pattern=core, on the host"};
  }
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  if (limit.rlim_max == RLIM_INFINITY)
    return {place, {Severity::ok, "core limit", "tests may raise it without bound"}};
  return {place,
          {Severity::warning, "core limit",
           fmt::format("the hard limit is {} bytes, so core file tests test little", limit.rlim_max),
           "raise it in limits.conf; in a container, add --ulimit core=-1"}};
}

std::string why_no_cores(const Machine& machine) {
  const Diagnosis place = check_core_files(machine).front();
  if (place.severity != Severity::ok) return "the core pattern " + place.finding;
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  return limit.rlim_cur == 0 ? "the core limit is 0 (see ulimit -c)" : "";
}

Diagnosis check_terminfo(const Machine& machine) {
  std::vector<fs::path> directories = {machine.root / "etc/terminfo", machine.root / "lib/terminfo",
                                       machine.root / "usr/share/terminfo"};
  for (const char* name : {"TERMINFO", "TERMINFO_DIRS"}) {
    if (!machine.variables.contains(name)) continue;
    for (const auto directory : sys::split(machine.variables.at(name), ':'))
      directories.emplace_back(directory);
  }
  for (const auto& directory : directories) {
    std::error_code error;
    if (fs::exists(directory / "a/ansi", error) || fs::exists(directory / "61/ansi", error)) {
      return {Severity::ok, "terminfo", fmt::format("\"ansi\" is in {}", directory)};
    }
  }
  return {Severity::warning, "terminfo", "has no entry \"ansi\", which the TUI tests use",
          "install ncurses-base, or set TERMINFO_DIRS"};
}

Diagnosis check_database_place(const fs::path& database) {
  if (!sys::is_on_network_mount(database))
    return {Severity::ok, "database", fmt::format("{} is on a local disk", database)};
  return {Severity::warning, "database",
          fmt::format("{} is on a network mount, where it is slow and only as safe as the mount's locks",
                      database),
          "give --db a local path"};
}

Diagnoses check_gpus(const Machine& machine, const std::vector<model::Gpu>& gpus, Severity lack) {
  Diagnoses found;
  const gpu::AmdDevices amd = gpu::amd_devices(machine.variables, machine.root);
  if (gpus.empty() || gpus[0].vendor == model::Vendor::amd) {
    found = {check_device_file(machine.root / "dev/kfd", "/dev/kfd", lack),
             check_render_nodes(machine, amd, lack)};
  }
  found.push_back(check_visible(machine, amd, gpus, lack));
  if (auto slurm = check_slurm(machine, !gpus.empty() || !amd.blockage.empty(), lack))
    found.push_back(std::move(*slurm));
  return found;
}

}  // namespace doctor
