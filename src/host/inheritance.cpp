#include "host/inheritance.h"

#include <re2/re2.h>

#include "host/names_read.h"

namespace host {
namespace {

// docs/reference/environment.md lists these.
constexpr const char* kFamilies =
    // The account, and where programs look for things.
    "PATH HOME USER LOGNAME SHELL XDG_*_HOME XDG_*_DIRS TERMINFO TERMINFO_DIRS "
    // Locales.
    "LANG LANGUAGE LC_* LOCPATH LOCALE_ARCHIVE NLSPATH GCONV_PATH TZ TZDIR "
    // ROCm.
    "ROCM* ROCR_* ROCP* ROCGDB* ROCTRACER_* ROC_* HSA_* HSAKMT_* HIP* HCC_* AMD_* AMDGPU_* GPU_* OCL_* "
    "DEVICE_LIB_PATH DEBUG_CLR_* DEBUG_HIP_* "
    // CUDA.
    "CUDA* NVCC_* NVIDIA_* *_VISIBLE_DEVICES "
    // Compilers, their wrappers and their runtimes.
    "CC CXX FC CPP CFLAGS CXXFLAGS CPPFLAGS FFLAGS FCFLAGS *_FOR_TARGET CPATH *_INCLUDE_PATH COMPILER_PATH "
    "GCC_* GCOV_* GFORTRAN_* CLANG_* CCC_* LLVM_* FLANG_* SOURCE_DATE_EPOCH CCACHE_* DISTCC_* *_LICENSE_FILE "
    "ADA_* GNAT* GPR_* GOROOT GOPATH GOCACHE GOFLAGS GO111MODULE GOTOOLCHAIN RUSTUP_HOME RUSTUP_TOOLCHAIN "
    "RUSTC* RUST_* CARGO_HOME OMP_* GOMP_* KMP_* LIBOMPTARGET_* OFFLOAD_* CONDA_PREFIX CONDA_BUILD_SYSROOT "
    "NIX_CC* NIX_CFLAGS_* NIX_LD* NIX_BINTOOLS* NIX_HARDENING_ENABLE "
    // Linkers, binutils and the C library.
    "LD LD_* LDFLAGS LDEMULATION LIBRARY_PATH GNUTARGET AS AR NM OBJCOPY OBJDUMP READELF STRIP DWZ DWP "
    "GLIBC_TUNABLES GLIBCXX_* MALLOC_* "
    // Sanitizers.
    "*SAN_OPTIONS *SAN_SYMBOLIZER_PATH VALGRIND_* "
    // GDB and its languages.
    "GDB* DEBUGINFOD_* SOURCE_HIGHLIGHT_DATADIR GUILE_* PYTHON* PYENV_* VIRTUAL_ENV "
    // DejaGnu, and what the suite's Makefile would give it.
    "DEJAGNU* EXPECT EXP_* TCL* CONFIG_SHELL EXEEXT READ1 READMORE* QEMU_* "
    // Boards that are reached by ssh, and Slurm.
    "SSH_AUTH_SOCK KRB5CCNAME KRB5_CONFIG SLURM_* SLURMD_*";

// Slurm's EXPORT variables repeat its --export flag, values included.
constexpr const char* kCredentials =
    "*TOKEN* *SECRET* *PASSW* *PASSPHRASE* *PASS *_PASS_* *_PSW *_PWD *_PW *CRED* *AUTH* *KEY *KEYS *KEY_* "
    "*JWT* *COOKIE* "
    "*_PAT *WEBHOOK* SLURM_EXPORT_ENV";

constexpr const char* kTerminal =
    "TERM TERMCAP COLUMNS LINES *COLOR* GCC_URLS TERM_URLS INPUTRC EDITOR VISUAL PAGER LC_TERMINAL*";

// HIP's compilers and the suites take their tools, headers and libraries from where these point.
constexpr const char* kRocmPlaces =
    "ROCM_PATH ROCM_HOME ROCM_ROOT ROCMINFO_PATH HSA_PATH HIP_PATH HIP_ROOT_DIR HIP_ROCCLR_HOME "
    "HIP_CLANG_PATH "
    "HIP_LIB_PATH HIP_INCLUDE_PATH HIP_DEVICE_LIB_PATH DEVICE_LIB_PATH";

sys::Strings words_of(std::string_view text) {
  const auto words = sys::split(text, ' ');
  return {words.begin(), words.end()};
}

std::string in_any_case(std::string_view globs) {
  std::string either;
  for (const char c : globs)
    either += std::isupper(c) != 0 ? fmt::format("[{}{}]", c, sys::lower({&c, 1})) : std::string(1, c);
  return either;
}

// A login in a URL, or a setting such as "password=".
bool holds_credential(const std::string& value) {
  static const RE2 sign(R"((?i)://[^/@\s]+@|(?:token|secret|passw(?:or)?d|key|sig|signature)s? *=|\bbearer )",
                        RE2::Latin1);
  return RE2::PartialMatch(value, sign);
}

bool lies_in(const fs::path& place, const fs::path& tree) {
  std::error_code error;
  for (fs::path above = place.lexically_normal(); above.has_relative_path(); above = above.parent_path()) {
    if (fs::equivalent(above, tree, error)) return true;
  }
  return false;
}

sys::Strings places_in_other_trees(const fs::path& tree) {
  // Then the environment describes this tree, whose parts may lie apart, as they do under Spack.
  std::error_code error;
  if (tree.empty() || fs::equivalent(sys::variable("ROCM_PATH").value_or(""), tree, error)) return {};
  sys::Strings names = words_of(kRocmPlaces);
  std::erase_if(names, [&](const std::string& name) {
    const auto place = sys::variable(name);
    return name != "ROCM_PATH" && place && lies_in(*place, tree);
  });
  return names;
}

// A launcher such as ssh hands its arguments to a shell.
bool is_safe_argument(const std::string& name) {
  static const RE2 safe(R"([\w.%-]+)", RE2::Latin1);
  return RE2::FullMatch(name, safe);
}

}  // namespace

const sys::Strings& terminal_settings() {
  static const sys::Strings globs = words_of(kTerminal);
  return globs;
}

std::vector<InheritanceRule> inheritance_rules(const model::Settings& settings) {
  static const RE2 name_or_glob(R"([\w.%*?\[\]!-]+)", RE2::Latin1);
  for (const auto& glob : settings.passed_variables) {
    // The message leaves the word out, as it may be NAME=SECRET.
    if (!RE2::FullMatch(glob, name_or_glob))
      sys::fail<sys::UsageError>(
          "--pass-env takes names and globs between commas, and no values; export those");
  }
  return {{{"DEJAROC_TOKEN"}, false},   {settings.passed_variables, true},
          {{"SSH_AUTH_SOCK"}, true},    {words_of(in_any_case(kCredentials)), false},
          {terminal_settings(), false}, {places_in_other_trees(settings.rocm), false},
          {words_of(kFamilies), true},  {names_read_by_suite(settings), true}};
}

Inheritance divide_own_variables(const model::Settings& settings) {
  const auto rules = inheritance_rules(settings);
  Inheritance parts;
  for (const auto& variable : sys::own_variables()) {
    const std::string& name = variable.first;
    if (name == "DEJAROC_TOKEN" || sys::has(settings.unset_variables, name)) continue;
    const auto rule =
        std::ranges::find_if(rules, [&](auto& one) { return sys::any_glob_matches(one.globs, name); });
    const bool passes =
        rule != rules.end() && rule->passes &&
        (!holds_credential(variable.second) || sys::any_glob_matches(settings.passed_variables, name));
    (passes ? parts.passed : parts.withheld).insert(variable);
  }
  return parts;
}

sys::Strings withheld_names(const model::Settings& settings) {
  static const sys::Strings dull = words_of("DEJAROC_* TERM TMPDIR PWD OLDPWD SHLVL _");
  sys::Strings names;
  for (const auto& [name, value] : divide_own_variables(settings).withheld) {
    if (!sys::any_glob_matches(dull, name) && !settings.set_variables.contains(name)) names.push_back(name);
  }
  return names;
}

std::string withheld_notice(const model::Settings& settings) {
  const size_t count = withheld_names(settings).size();
  if (count == 0) return {};
  return fmt::format("Withholding {} from the tests; see `dejaroc doctor` and --pass-env\n",
                     sys::count_of(count, "environment variable"));
}

sys::Command behind_launcher(const model::Settings& settings, sys::Command command) {
  if (settings.launcher.empty()) return command;
  sys::Strings start = settings.launcher;
  start.emplace_back("/usr/bin/env");
  for (const auto& variable : divide_own_variables(settings).withheld) {
    if (is_safe_argument(variable.first) && command.variables.insert(variable).second)
      start.insert(start.end(), {"-u", variable.first});
  }
  command.argv.insert(command.argv.begin(), start.begin(), start.end());
  // A launcher such as srun needs time to end what it started elsewhere.
  command.grace_seconds = 5;
  return command;
}

}  // namespace host
