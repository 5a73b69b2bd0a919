#include "repro/plan.h"

#include "dejagnu/suite.h"
#include "host/toolchains.h"
#include "live/plan_run.h"
#include "repro/inert.h"
#include "runner/plan.h"
#include "runner/scratch.h"
#include "store/seal.h"
#include "subject/runtest_arguments.h"
#include "subject/survey.h"

namespace repro {
namespace {

using model::Settings;

constexpr int kLongestForeignTimeout = 24 * 3600;

class Planner {
 public:
  Planner(const model::Run& original, model::Provenance provenance, model::JobKey job,
          const LocalSetup& local)
      : original_(original),
        there_(original.settings),
        job_(std::move(job)),
        local_(local),
        own_(provenance == model::Provenance::own),
        plan_{.provenance = provenance},
        here_(plan_.run.settings) {}

  model::ReproPlan plan() {
    if (own_) {
      here_ = there_;
    } else {
      take_inert_settings();
    }
    find_places();
    take_variables();
    apply_local_setup();
    model::Run& run = plan_.run;
    run.origin = model::Origin::repro;
    here_.toolchains = {find_toolchain()};
    subject::settle_runtest_arguments(here_);
    require_test();
    if (!local_.any_file) run.plan = runner::make_plan(here_, {job_.file}, {job_.board});
    if (auto list = entries_for_rerun(original_, job_); !list.entries.empty()) run.expectations = {list};
    live::stamp_run(run, {{"repro_of", original_.id}});
    live::examine_tools(run);
    run.survey = subject::Survey(here_, {}, runner::RunScratch(local_.scratch, here_.suite).path()).facts();
    plan_.differences = differences_here(original_, run);
    return std::move(plan_);
  }

 private:
  void withhold(const std::string& what, const std::string& value) {
    if (!value.empty()) plan_.withheld.push_back({what, value});
  }

  template <typename IsInert>
  sys::Strings inert_part(const std::string& what, const sys::Strings& words, IsInert is_inert) {
    sys::Strings inert;
    sys::Strings rest;
    for (const auto& word : words) {
      if (!word.empty()) (is_inert(word) ? inert : rest).push_back(word);
    }
    withhold(what, sys::shell_line(rest));
    return inert;
  }

  void take_inert_settings() {
    here_.timeout = std::clamp(there_.timeout, 0, kLongestForeignTimeout);
    here_.file_timeout = std::clamp(there_.file_timeout, 1, kLongestForeignTimeout);
    here_.check_type = there_.check_type;
    if (const auto flags = sys::split(there_.cflags, ' '); !local_.cflags) {
      here_.cflags =
          sys::join(inert_part("--cflags", {flags.begin(), flags.end()}, is_inert_compiler_flag), " ");
    }
    sys::Strings arguments = there_.runtest_args;
    std::erase_if(arguments, [&](const std::string& one) { return sys::has(local_.runtest_args, one); });
    here_.runtest_args = inert_part("arguments for runtest", arguments, is_inert_runtest_argument);
    if (there_.hip_compiler == "hipcc" || there_.hip_compiler == "amdclang++") {
      here_.hip_compiler = there_.hip_compiler;
    } else if (!local_.hip_compiler) {
      withhold("--hip-compiler", there_.hip_compiler);
    }
    if (!local_.launcher) withhold("--launcher", sys::shell_line(there_.launcher));
    sys::Strings passed = there_.passed_variables;
    std::erase_if(passed, [&](const std::string& one) { return sys::has(local_.passed_variables, one); });
    withhold("--pass-env", sys::join(passed, ","));
    if (!local_.gpu_probe) withhold("--gpu-probe", there_.gpu.probe);
    withhold("emulated GPU", there_.gpu.emulated);
    withhold("sanitizer suppressions", there_.suppressions);
  }

  void find_places() {
    host::Places places = local_.places;
    if (own_ && places.rocm.empty()) {
      if (!places.suite.empty()) here_.suite = host::absolute_path(places.suite);
      if (!places.debugger.empty())
        here_.debugger =
            sys::find_program(places.debugger, host::attempt_variables(here_)).value_or(places.debugger);
      return;
    }
    // Another tree replaces what the run's tree gave, and not what was named beside it.
    if (own_ && places.suite.empty() && there_.suite != host::suite_in(there_.rocm))
      places.suite = there_.suite;
    // The bundled suite is here too, even where a ROCm tree would give another.
    const fs::path bundled = host::bundled_suite();
    if (!own_ && places.suite.empty() && there_.suite.filename() == bundled.filename())
      places.suite = bundled;
    const host::Located located = host::locate(places);
    here_.suite = located.suite;
    here_.debugger = located.debugger;
    here_.rocm = located.rocm;
  }

  void take_variables() {
    const sys::Variables present = host::attempt_variables(here_);
    const bool other_tree = !local_.places.rocm.empty();
    sys::Variables recorded = original_.environment.variables;
    if (!own_) recorded.insert(there_.set_variables.begin(), there_.set_variables.end());
    for (const auto& [name, value] : recorded) {
      const bool same = present.contains(name) && present.at(name) == value;
      if (same || is_of_the_moment(name) || (own_ && other_tree && name.ends_with("PATH"))) continue;
      if (own_ || is_inert_variable(name, value)) {
        here_.set_variables[name] = value;
      } else {
        withhold(name, value);
      }
    }
    // What has been installed or loaded since can still be found.
    if (here_.set_variables.contains("PATH") && present.contains("PATH"))
      here_.set_variables["PATH"] += ":" + present.at("PATH");
    for (const auto& [name, value] : present) {
      if (can_be_inert(name) && !recorded.contains(name) && original_.origin != model::Origin::import)
        here_.unset_variables.push_back(name);
    }
  }

  void apply_local_setup() {
    here_.cflags = local_.cflags.value_or(here_.cflags);
    here_.hip_compiler = local_.hip_compiler.value_or(here_.hip_compiler);
    here_.launcher = local_.launcher.value_or(here_.launcher);
    here_.runtest_args.insert(here_.runtest_args.end(), local_.runtest_args.begin(),
                              local_.runtest_args.end());
    for (const auto& glob : local_.passed_variables) {
      if (!sys::has(here_.passed_variables, glob)) here_.passed_variables.push_back(glob);
    }
    std::ranges::copy(local_.unset_variables, std::back_inserter(here_.unset_variables));
    if (local_.timeout > 0) here_.timeout = local_.timeout;
    if (local_.file_timeout > 0) here_.file_timeout = local_.file_timeout;
    here_.gpu.devices = local_.gpus.value_or(here_.gpu.devices);
    here_.gpu.probe = local_.gpu_probe.value_or(here_.gpu.probe);
    if (!local_.lock_directory.empty()) here_.gpu.lock_directory = local_.lock_directory;
    here_.retries = 0;
    here_.keep_build_products = true;
  }

  model::Toolchain find_toolchain() const {
    const sys::Variables variables = host::attempt_variables(here_);
    const auto named = [&](const std::string& text) { return host::name_toolchains({text}, variables)[0]; };
    for (const auto& text : local_.toolchains) {
      if (text.starts_with(job_.toolchain + "=")) return named(text);
    }
    const model::Toolchain* recorded = model::find_toolchain(there_, job_.toolchain);
    if (own_ && recorded != nullptr) return *recorded;
    if (job_.toolchain == "gcc" || job_.toolchain == "llvm") return named(job_.toolchain);
    const bool known = recorded != nullptr && !recorded->cc.empty();
    sys::fail(
        "the run is not this database's own, so its toolchain {0} must be defined here: give "
        "--toolchain {0}=CC:CXX:FORTRAN{1}",
        sys::printable(job_.toolchain),
        known ? sys::printable(
                    fmt::format(" (there: {}:{}:{})", recorded->cc, recorded->cxx, recorded->fortran))
              : "");
  }

  void require_test() const {
    dejagnu::require_suite(here_.suite);
    if (!own_) require_inert_test_file(job_.file);
    if (!local_.any_file && !fs::is_regular_file(here_.suite / job_.file)) {
      sys::fail("the suite {} has no {}; give --testsuite DIR or --rocm DIR{}", here_.suite, job_.file,
                own_ || there_.suite.empty()
                    ? ""
                    : sys::printable(fmt::format(" (the run used {}), or the --db that it was started with",
                                                 there_.suite)));
    }
    // This refuses the suite's libraries and boards.
    if (!local_.any_file) dejagnu::select_files(here_.suite, {job_.file});
    const std::string board(sys::split(job_.board, '/')[0]);
    const bool inert = is_inert_board(job_.board) &&
                       (board == "unix" || fs::exists(here_.suite / "boards" / (board + ".exp")));
    if (!own_ && !inert && !local_.board_named) {
      sys::fail("the run's board is not known to be harmless; if you want it, give --board {}",
                sys::printable(sys::shell_quote(job_.board)));
    }
  }

  const model::Run& original_;
  const Settings& there_;
  model::JobKey job_;
  const LocalSetup& local_;
  bool own_;
  model::ReproPlan plan_;
  Settings& here_;
};

}  // namespace

bool is_of_the_moment(const std::string& variable) {
  return variable == "TERM" || variable.starts_with("SLURM_") || variable.ends_with("_VISIBLE_DEVICES") ||
         variable == "GPU_DEVICE_ORDINAL";
}

std::vector<model::Difference> differences_here(const model::Run& original, const model::Run& repro) {
  auto found = differences(subject_of(original), subject_of(repro));
  // A repro always has labels, lists and workers of its own.
  std::erase_if(found, [](auto& one) { return one.scope == model::Scope::context && one.what != "host"; });
  return found;
}

bool is_own_run(const model::JudgedRun& original, const fs::path& database) {
  return fs::exists(database) &&
         store::is_sealed(store::Database::for_reading(database), original.run, original.directory);
}

model::ReproPlan plan_repro(const model::Run& original, model::Provenance provenance,
                            const model::JobKey& job, const LocalSetup& local) {
  if (!original.settings.is_dejagnu())
    sys::fail("run {} is of the debug agent's suite; run test_rocr-debug-agent again", original.id);
  return Planner(original, provenance, job, local).plan();
}

}  // namespace repro
