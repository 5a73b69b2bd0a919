#include "runner/sandbox.h"

#include "gpu/devices.h"
#include "host/inheritance.h"
#include "host/rocm_tree.h"
#include "host/tool_variables.h"
#include "runner/sanitizers.h"
#include "sys/machine.h"

namespace runner {
namespace {

// From the suite's own first port up to those that Linux gives to outgoing connections.
constexpr int kFirstPort = 2345;
constexpr int kEndOfPorts = 32768;
constexpr int kPortsPerAttempt = 32;

constexpr std::array kBuildProducts = {"gdb/gdb",
                                       "gdb/gcore",
                                       "gdb/gstack",
                                       "gdb/gdb-add-index",
                                       "gdb/data-directory",
                                       "gdbserver/gdbserver",
                                       "gdbserver/gdbreplay",
                                       "gdbserver/libinproctrace.so"};

constexpr const char* kTree = "tree";
// harness/dejagnu/devices.exp knows this name.
constexpr const char* kTargetList = "dejaroc.targets";

// One for each device; none if they are not known.
sys::Strings amd_targets(const std::vector<model::Gpu>& devices) {
  sys::Strings targets;
  for (const auto& gpu : devices) {
    if (gpu.vendor == model::Vendor::amd && !gpu.target.empty()) targets.push_back(gpu.target);
  }
  return targets;
}

void link_build_products(const fs::path& debugger, const fs::path& tree) {
  std::error_code absent;
  const fs::path beside = fs::weakly_canonical(debugger, absent).parent_path();
  if (debugger.empty() || !fs::is_directory(beside / "data-directory", absent)) return;
  for (const fs::path product : kBuildProducts) {
    const fs::path real =
        product.parent_path() == "gdb" ? beside / product.filename() : beside.parent_path() / product;
    if (!fs::exists(real, absent)) continue;
    sys::make_directories(tree / product.parent_path());
    fs::create_symlink(real, tree / product);
  }
}

}  // namespace

Sandbox::Sandbox(const model::Settings& settings, const fs::path& run_scratch, std::string_view purpose,
                 std::vector<model::Gpu> devices)
    : settings_(settings),
      devices_(std::move(devices)),
      run_scratch_(run_scratch),
      owned_(std::in_place, run_scratch.parent_path(), fmt::format("{} {}", settings.suite, purpose)),
      tree_(owned_->path() / kTree) {
  make_tree();
}

Sandbox::Sandbox(const model::Settings& settings, const Revisit& revisit, std::vector<model::Gpu> devices)
    : settings_(settings), devices_(std::move(devices)), tree_(revisit.tree) {
  std::ranges::copy(host::terminal_settings(), std::back_inserter(settings_.passed_variables));
  make_tree();
}

void Sandbox::step_aside() {
  owned_.value().step_aside();
  tree_ = owned_.value().path() / kTree;
}

void Sandbox::make_tree() const {
  sys::make_directories(directory());
  sys::make_directories(tree_ / "tmp");
  link_build_products(settings_.debugger, tree_);
  if (const sys::Strings targets = amd_targets(devices_); !targets.empty())
    sys::write_file(tree_ / kTargetList, sys::join(targets, "\n") + "\n");
}

// ROCm's tools take the architectures from the kernel's topology, whatever is pinned, unless they are told.
void Sandbox::show_devices(sys::Variables& variables) const {
  gpu::pin(devices_, variables);
  if (amd_targets(devices_).empty() || !variables.emplace("ROCM_TARGET_LST", tree_ / kTargetList).second)
    return;
  variables.emplace("HCC_AMDGPU_TARGET", sys::replace_all(model::gpu_kind(devices_), "+", ","));
}

dejagnu::Ports Sandbox::lease_ports() {
  // A run with no GPU must not depend on the lock directory. Its attempts can still keep clear of each other,
  // and the suite tries the next port where one is taken.
  if (!port_lease_ && !try_ports_in(settings_.gpu.lock_directory) && !try_ports_in(run_scratch_ / "locks"))
    sys::fail("no ports are left for another attempt; use fewer workers");
  return ports_;
}

bool Sandbox::try_ports_in(const fs::path& lock_directory) {
  port_table_.emplace(lock_directory);
  try {
    for (int first = kFirstPort; first + kPortsPerAttempt <= kEndOfPorts; first += kPortsPerAttempt) {
      ports_ = {first, kPortsPerAttempt};
      if (port_lease_.emplace(*port_table_, sys::Strings{fmt::format("ports-{}", first)}).try_take())
        return true;
    }
  } catch (const std::runtime_error&) {
    return false;
  }
  port_lease_.reset();
  return false;
}

sys::Command Sandbox::enclose(sys::Command command) const {
  command.variables.merge(host::attempt_variables(settings_));
  sys::Variables& variables = command.variables;
  variables["PWD"] = command.directory;
  // Without it, each runtest starts whoami.
  if (!variables.contains("USER")) variables["USER"] = sys::user_name();
  // A compiler that is killed leaves its temporary files, and hipcc always does. Behind a launcher, the other
  // machine has a better place for them than a shared directory.
  if (settings_.launcher.empty()) {
    variables["TMPDIR"] = tree_ / "tmp";
  } else if (const auto usual = sys::variable("TMPDIR")) {
    variables["TMPDIR"] = *usual;
  }
  show_devices(variables);
  host::add_sanitizer_options(settings_, owned_ ? directory() / kSanitizerLog : fs::path(), variables);
  return host::behind_launcher(settings_, std::move(command));
}

sys::Variables Sandbox::tool_variables() const {
  sys::Variables variables = host::tool_variables(settings_);
  if (settings_.launcher.empty()) variables["TMPDIR"] = tree_ / "tmp";
  show_devices(variables);
  return variables;
}

}  // namespace runner
