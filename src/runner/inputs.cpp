#include "runner/inputs.h"

#include <sys/resource.h>

#include "dejagnu/runtest.h"
#include "dejagnu/sourcing.h"
#include "host/rocm_tree.h"
#include "host/tool_files.h"
#include "sys/hash.h"
#include "sys/machine.h"

namespace runner {
namespace {

bool is_test_file(const std::string& name) { return name.starts_with("gdb.") && name.ends_with(".exp"); }

// The files of the suite, and what each Tcl file among them pulls in.
class SuiteFiles {
 public:
  explicit SuiteFiles(fs::path suite) : suite_(std::move(suite)) {
    for (auto& name : files_under(suite_)) {
      by_last_component_.emplace(fs::path(name).filename(), name);
      if (!is_test_file(name)) shared_.push_back(std::move(name));
    }
  }

  const sys::Strings& shared() const { return shared_; }

  // The file and all that it may source; nothing if that cannot be known.
  std::optional<sys::Strings> closure_of(const std::string& file) {
    std::set<std::string> seen = {file};
    for (sys::Strings pending = {file}; !pending.empty();) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      const auto [known, is_new] = scans_.try_emplace(name);
      if (is_new) known->second = dejagnu::scan_sourcing(sys::read_if_there(suite_ / name));
      const sys::Strings& sourced = known->second.sourced;
      const bool strays = std::ranges::any_of(sourced, [&](const std::string& target) {
        return !target.starts_with('/') && !by_last_component_.contains(target);
      });
      if (known->second.unknown || strays) return std::nullopt;
      for (const auto& mentioned : known->second.names) {
        sys::Strings candidates;
        if (mentioned.starts_with('/')) candidates.push_back(mentioned);
        for (auto [match, end] = by_last_component_.equal_range(mentioned); match != end; ++match) {
          // The library is shared by all jobs, and sources no tests.
          if (!match->second.starts_with("lib/")) candidates.push_back(match->second);
        }
        std::ranges::copy_if(candidates, std::back_inserter(pending),
                             [&](const std::string& candidate) { return seen.insert(candidate).second; });
      }
    }
    return sys::Strings(seen.begin(), seen.end());
  }

 private:
  fs::path suite_;
  sys::Strings shared_;
  std::multimap<std::string, std::string> by_last_component_;
  std::map<std::string, dejagnu::Sourcing> scans_;
};

// Any variable may matter, but for those known to differ between two logins or two CI jobs.
std::string variables_text(const sys::Variables& variables) {
  static const sys::Strings passing = {"_",
                                       "PWD",
                                       "TMPDIR",
                                       "OLDPWD",
                                       "SHLVL",
                                       "HOSTNAME",
                                       "COLUMNS",
                                       "LINES",
                                       "WINDOWID",
                                       "STY",
                                       "TMUX*",
                                       "SSH_*",
                                       "XDG_SESSION_*",
                                       "DBUS_*",
                                       "*_SESSION_ID",
                                       "INVOCATION_ID",
                                       "JOURNAL_STREAM",
                                       "SYSTEMD_*",
                                       "DEJAROC_*",
                                       "PYTEST_*",
                                       "GITHUB_*",
                                       "ACTIONS_*",
                                       "RUNNER_*",
                                       "CI_*",
                                       "GITLAB_*",
                                       "JENKINS_*",
                                       "HUDSON_*",
                                       "BUILD_ID",
                                       "BUILD_NUMBER",
                                       "BUILD_TAG",
                                       "BUILD_URL",
                                       "BUILD_DISPLAY_NAME",
                                       "RUN_*_URL",
                                       "EXECUTOR_NUMBER",
                                       "GIT_*",
                                       "SLURM*"};
  std::string text;
  for (const auto& variable : variables) {
    if (std::ranges::none_of(passing, [&](auto& glob) { return sys::glob_matches(glob, variable.first); })) {
      text += fmt::format("{}={}{}", variable.first, variable.second, '\0');
    }
  }
  return text;
}

std::string machine_text() {
  rlimit cores{};
  getrlimit(RLIMIT_CORE, &cores);
  const std::string processors = sys::read_if_there("/proc/cpuinfo", 8192);
  const auto lines = sys::lines(processors);
  const auto features = std::ranges::find_if(
      lines, [](auto line) { return line.starts_with("flags") || line.starts_with("Features"); });
  return fmt::format("{} {} {} {} {} {}", cores.rlim_cur, sys::system_description(), sys::user_name(),
                     features == lines.end() ? "" : *features,
                     sys::read_if_there("/proc/sys/kernel/core_pattern"),
                     sys::read_if_there("/proc/sys/kernel/yama/ptrace_scope"));
}

std::string dejagnu_hash(const sys::Variables& variables, FileHashes& files) {
  const auto dejagnu = dejagnu::find_installation(variables);
  if (dejagnu.library.empty()) sys::fail("{} is a wrapper, and what it starts is unknown", dejagnu.runtest);
  const auto setting = [&](const char* name) {
    return fs::path(variables.contains(name) ? variables.at(name) : "");
  };
  const fs::path init = setting("DEJAGNU");
  for (const fs::path& file : {init, setting("HOME") / ".dejagnurc"}) {
    const std::string text = sys::read_if_there(file);
    const auto sourcing = dejagnu::scan_sourcing(text);
    if (sourcing.unknown || !sourcing.sourced.empty() || sys::contains(text, "boards_dir"))
      sys::fail("{} brings in other files", file);
  }
  return fmt::format("{} {} {} {} {} {}", files.of_tree(dejagnu.library),
                     files.of_all(host::with_libraries({dejagnu.expect}, variables)),
                     files.of(setting("HOME") / ".dejagnurc"), files.of(init),
                     init.empty() ? "" : files.of_tree(init.parent_path() / "boards"),
                     files.of_tree(sys::data_directory() / "harness/dejagnu"));
}

std::string shared_hash(const model::Settings& settings, const sys::Variables& variables,
                        const SuiteFiles& suite, FileHashes& files) {
  const auto debugger = host::debugger_files(settings.debugger, variables);
  const fs::path beside = fs::canonical(settings.debugger).parent_path();
  sys::Strings parts = {
      files.of_all(debugger.files), files.of_tree(debugger.data_directory),
      files.of_tree(beside / "data-directory"),
      files.of_all(host::with_libraries(
          {settings.debugger.native() + "server", beside / "gdbserver", beside / "../gdbserver/gdbserver",
           "as", "ld", "ld.gold", "ld.lld", "objcopy", "objdump", "readelf", "nm", "strip", "dwz"},
          variables)),
      files.of_named(settings.suite, suite.shared()), dejagnu_hash(variables, files),
      // The package database stands for system headers, debug files and any other program that a test starts.
      files.of("/var/lib/dpkg/status"), files.of("/var/lib/rpm/rpmdb.sqlite"),
      files.of("/var/lib/rpm/Packages"), machine_text(), variables_text(variables), settings.cflags,
      settings.hip_compiler, sys::shell_line(settings.runtest_args),
      fmt::format("{} {} {}", name_of(settings.check_type), settings.timeout, settings.file_timeout)};
  // GDB's suite reaches out of its directory for these.
  for (const char* outside : {"../contrib", "../features", "../nat", "../../include"})
    parts.push_back(files.of_tree(settings.suite / outside));
  parts.push_back(files.of(settings.suite / "../tsan-suppressions.txt"));
  parts.push_back(files.of_tree(settings.suppressions));
  // An argument such as GDBSERVER=PATH or -IPATH names a file or a directory.
  sys::Strings arguments = settings.runtest_args;
  arguments.push_back(settings.cflags);
  for (const auto& toolchain : settings.toolchains)
    arguments.insert(arguments.end(), {toolchain.cc, toolchain.cxx, toolchain.fortran});
  for (const auto& argument : arguments) {
    for (const auto word : sys::split(argument, ' ')) {
      if (!sys::contains(word, "/")) continue;
      const fs::path path = word.substr(word.find('/'));
      parts.push_back(fs::is_directory(path) ? files.of_tree(path) : files.of(path));
    }
  }
  return sys::hash(sys::join(parts, "\n"));
}

}  // namespace

InputKeys::InputKeys(const model::Settings& settings, const std::vector<model::Job>& plan,
                     const fs::path& scratch) {
  try {
    compute(settings, plan, scratch);
  } catch (const std::exception& error) {
    keys_.clear();
    doubt_ = error.what();
  }
}

void InputKeys::compute(const model::Settings& settings, const std::vector<model::Job>& plan,
                        const fs::path& scratch) {
  if (std::ranges::all_of(plan, [](const model::Job& job) { return job.gpu != model::GpuNeed::none; }))
    return;
  if (!settings.launcher.empty()) sys::fail("a launcher may run the jobs on another machine");
  auto variables = host::attempt_variables(settings);
  variables["TMPDIR"] = scratch;
  // The suite comes first: it is what people edit while a run is under way.
  SuiteFiles suite(settings.suite);
  std::map<std::string, std::string> own;
  for (const auto& job : plan) {
    // The host-only files of gdb.rocm depend on the HIP compiler and runtime, which the key does not cover.
    if (job.key.file.starts_with("gdb.rocm/") || own.contains(job.key.file)) continue;
    if (const auto closure = suite.closure_of(job.key.file))
      own[job.key.file] = files_.of_named(settings.suite, *closure);
  }
  const std::string shared = shared_hash(settings, variables, suite, files_);
  std::map<std::string, std::string> toolchains;
  for (const auto& toolchain : settings.toolchains) {
    toolchains[toolchain.name] =
        fmt::format("{}\n{}\n{}\n{}\n{}", toolchain.cc, toolchain.cxx, toolchain.fortran, toolchain.version,
                    files_.of_all(host::toolchain_files(toolchain, variables)));
  }
  for (const auto& job : plan) {
    if (job.gpu != model::GpuNeed::none || !own.contains(job.key.file)) continue;
    keys_[job.key] = sys::hash(
        sys::join({shared, toolchains[job.key.toolchain], own[job.key.file], label_of(job.key)}, "\n"));
  }
}

std::optional<std::string> InputKeys::key_of(const model::JobKey& job) const {
  const auto found = keys_.find(job);
  return found == keys_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace runner
