#include "subject/machine_facts.h"

#include <sys/resource.h>

#include "sys/files.h"
#include "sys/hash.h"
#include "sys/machine.h"

namespace subject {
namespace {

std::string core_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? "unlimited" : std::to_string(limit.rlim_cur);
}

std::string kernel_setting(const char* name) {
  return sys::first_line(sys::read_if_there(fs::path("/proc/sys/kernel") / name, 4096));
}

std::string processor_features() {
  const std::string processors = sys::read_if_there("/proc/cpuinfo", 8192);
  for (const auto line : sys::lines(processors)) {
    if (line.starts_with("flags") || line.starts_with("Features")) return std::string(line);
  }
  return {};
}

// Why the jobs may not run here; empty if they do.
std::string why_elsewhere(const model::Settings& settings) {
  if (!settings.launcher.empty()) return "a launcher may run the jobs on another machine";
  const bool has_host_board = std::ranges::any_of(
      settings.runtest_args, [](const std::string& word) { return sys::contains(word, "-host_bo"); });
  return has_host_board ? "a host board may run the debugger on another machine" : "";
}

}  // namespace

model::Facts machine_facts(const model::Settings& settings, FileHashes& files) {
  const std::string features = sys::hash(processor_features());
  // The package database stands for system headers, debug files and any other program that a test starts.
  const std::string packages =
      files.of_all({"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages"});
  model::Facts facts = {{"packages", packages.substr(0, 12), packages},
                        {"CPU features", features.substr(0, 12), features},
                        {"user", sys::user_name()},
                        {"core limit", core_limit()},
                        {"core pattern", kernel_setting("core_pattern")},
                        {"ptrace scope", kernel_setting("yama/ptrace_scope")}};
  for (auto& fact : facts) {
    fact.scope = model::Scope::machine;
    fact.doubt = why_elsewhere(settings);
  }
  return facts;
}

}  // namespace subject
