#include "blame/sides.h"

#include "blame/libraries.h"
#include "host/tool_variables.h"
#include "host/toolchains.h"
#include "judge/version.h"
#include "model/subject.h"

namespace blame {
namespace {

using model::Settings;

struct FactsOfPart {
  Parts part;
  const char* names;
  const char* cure;
};
constexpr auto kFacts = std::to_array<FactsOfPart>({
    {kDebugger, "debugger*", "--good-gdb"},
    {kCompiler, "*compiler*", "--good-toolchain"},
    {kCompiler, "ROCm programs", "--good-rocm"},
    {kRuntime, "ROCm runtime", "--good-rocm"},
    {kSuite, "test files", "--good-testsuite"},
    {kSuite, "suite's*", "--good-testsuite"},
    {kFlags, "*flags*", ""},
    {kFlags, "check type", ""},
    {kFlags, "timeouts", ""},
});

// Null for the environment, to which the rest belongs.
const FactsOfPart* part_with(const std::string& fact) {
  const auto* found =
      std::ranges::find_if(kFacts, [&](const auto& one) { return sys::glob_matches(one.names, fact); });
  return found == kFacts.end() ? nullptr : found;
}

bool lies_in(std::string_view place, const fs::path& tree) {
  return !tree.empty() && fmt::format("{}/", place).starts_with(tree.native() + "/");
}

// Each value is split into the places that lie in the side's ROCm tree, and the rest.
struct DividedVariables {
  sys::Variables of_tree;
  sys::Variables rest;
};

DividedVariables divided_variables(const Settings& settings) {
  DividedVariables divided;
  for (const auto& [name, value] : host::attempt_variables(settings)) {
    std::array<sys::Strings, 2> places;
    for (const auto place : sys::split(value, ':'))
      places.at(lies_in(place, settings.rocm) ? 0 : 1).emplace_back(place);
    if (!places[0].empty()) divided.of_tree[name] = sys::join(places[0], ":");
    if (!places[1].empty()) divided.rest[name] = sys::join(places[1], ":");
  }
  return divided;
}

// A PATH that a repro has lengthened by today's is still the same.
sys::Variables without_repeats(sys::Variables variables) {
  sys::Strings places;
  for (const auto place : sys::split(variables["PATH"], ':')) {
    if (!sys::has(places, place)) places.emplace_back(place);
  }
  variables["PATH"] = sys::join(places, ":");
  return variables;
}

// Another side's PATH must not change which compiler this is.
std::string pinned(const std::string& command, const sys::Variables& variables) {
  sys::Strings words = sys::shell_words(command);
  if (const auto program = host::program_of(command, variables)) words[0] = *program;
  return sys::join(words, " ");
}

void pin_compilers(Settings& settings) {
  const sys::Variables variables = host::attempt_variables(settings);
  model::Toolchain& toolchain = settings.toolchains.at(0);
  for (std::string* command : {&toolchain.cc, &toolchain.cxx, &toolchain.fortran, &settings.hip_compiler}) {
    if (!command->empty()) *command = pinned(*command, variables);
  }
}

auto flags_of(auto& settings) {
  return std::tie(settings.cflags, settings.runtest_args, settings.check_type, settings.timeout,
                  settings.file_timeout);
}

// The variables that the bad side gets here, and that the good run is on record not to have had.
sys::Strings variables_since(const model::Run& good, const Settings& bad) {
  sys::Strings had;
  for (const auto& [name, value] : good.environment.variables) had.push_back(name);
  for (const auto& fact : good.survey) {
    if (fact.name == "other variables")
      for (const auto name : sys::split(fact.value, ',')) had.emplace_back(sys::trim(name));
  }
  sys::Strings added;
  for (const auto& [name, value] : host::attempt_variables(bad)) {
    if (is_surveyed(good) && model::scope_of_variable(name) == model::Scope::tested && !sys::has(had, name))
      added.push_back(name);
  }
  return added;
}

// What is not named, and cannot come from the record, is the bad side's.
repro::LocalSetup good_setup(const Origin& good, const Settings& bad, const std::string& toolchain) {
  repro::LocalSetup local = good.local;
  const Settings& there = good.judged->run.settings;
  const bool is_own = good.provenance == model::Provenance::own;
  const auto is_gone = [&](const fs::path& path) { return !is_own || (!path.empty() && !fs::exists(path)); };
  host::Places& places = local.places;
  if (places.rocm.empty()) {
    if (places.suite.empty() && is_gone(there.suite)) places.suite = bad.suite;
    if (places.debugger.empty() && is_gone(there.debugger)) places.debugger = bad.debugger;
    if (!is_own) places.rocm = bad.rocm;
  }
  local.unset_variables = variables_since(good.judged->run, bad);

  // The good run may know its compilers under another name.
  const sys::Variables variables =
      host::attempt_variables({.rocm = places.rocm.empty() && is_own ? there.rocm : places.rocm});
  const auto named = host::name_toolchains(local.toolchains, variables);
  const auto& choices = !named.empty() ? named : there.toolchains;
  const auto same = std::ranges::find(choices, toolchain, &model::Toolchain::name);
  const model::Toolchain* chosen = same != choices.end() ? &*same
                                   : choices.size() == 1 ? choices.data()
                                                         : nullptr;
  const bool is_standard = toolchain == "gcc" || toolchain == "llvm";
  if (named.empty() && !is_own && is_standard) return local;
  if (chosen == nullptr || (named.empty() && (!is_own || !host::program_of(chosen->cc, variables))))
    chosen = bad.toolchains.data();
  local.toolchains = {fmt::format("{}={}:{}:{}", toolchain, chosen->cc, chosen->cxx, chosen->fortran)};
  return local;
}

Parts named_parts(const repro::LocalSetup& local) {
  return (local.places.debugger.empty() ? 0 : kDebugger) | (local.places.suite.empty() ? 0 : kSuite) |
         (local.toolchains.empty() ? 0 : kCompiler) |
         (local.places.rocm.empty() ? 0 : kDebugger | kSuite | kCompiler | kRuntime);
}

std::string short_version(const std::string& banner) {
  const std::string version = judge::version_in(banner);
  return version.empty() ? banner : version;
}

std::string arrow(const std::string& before, const std::string& after) {
  return before == after
             ? ""
             : fmt::format("{} -> {}", before.empty() ? "none" : before, after.empty() ? "none" : after);
}

}  // namespace

Sides::Sides(const Origin& good, const Origin& bad, const model::JobKey& job) {
  model::ReproPlan bad_plan = repro::plan_repro(bad.judged->run, bad.provenance, job, bad.local);
  bad_ = std::move(bad_plan.run);
  for (const auto& difference : bad_plan.differences) {
    if (difference.scope != model::Scope::context && doubt_of_bad_.empty())
      doubt_of_bad_ = "here it differs from its run in " + describe(difference);
  }
  if (doubt_of_bad_.empty() && (!bad_plan.withheld.empty() || !is_surveyed(bad.judged->run)))
    doubt_of_bad_ = "not all of its run's settings are known or applied";

  Origin source = good;
  if (good.judged == nullptr) {
    // The bad run, with its own flags where the good side has none.
    std::tie(source.judged, source.provenance) = std::tie(bad.judged, bad.provenance);
    source.local.cflags = bad_.settings.cflags;
  }
  repro::LocalSetup local = good_setup(source, bad_.settings, job.toolchain);
  local.any_file = true;
  model::ReproPlan good_plan = repro::plan_repro(source.judged->run, source.provenance, job, local);
  good_ = std::move(good_plan.run);
  for (const auto& difference : good_plan.differences) {
    const FactsOfPart* of = part_with(difference.what);
    const Parts part = of == nullptr ? kEnvironment : of->part;
    if (good.judged == nullptr || difference.scope != model::Scope::tested ||
        (part & named_parts(good.local)) != 0)
      continue;
    lost_ |= part & ~kEnvironment & ~kFlags;
    if (!doubt_of_good_.empty()) continue;
    doubt_of_good_ = "here it differs from its run in " + describe(difference);
    if (of != nullptr && *of->cure != '\0') doubt_of_good_ += fmt::format("; give {}", of->cure);
  }
  if (doubt_of_good_.empty() && good.judged != nullptr &&
      (!good_plan.withheld.empty() || !is_surveyed(good.judged->run)))
    doubt_of_good_ = "not all of its run's settings are known or applied";
  pin_compilers(good_.settings);
  pin_compilers(bad_.settings);
  find_differing();
}

// A part that lies elsewhere is swapped even if its facts are the same, since no survey sees all that a test
// can.
void Sides::find_differing() {
  const Settings& good = good_.settings;
  const Settings& bad = bad_.settings;
  const auto compilers = [](const Settings& side) {
    const model::Toolchain& toolchain = side.toolchains.at(0);
    return std::tie(toolchain.cc, toolchain.cxx, toolchain.fortran, side.hip_compiler, side.rocm);
  };
  const Parts moved = (good.debugger != bad.debugger ? kDebugger : 0) |
                      (good.suite != bad.suite ? kSuite : 0) |
                      (compilers(good) != compilers(bad) ? kCompiler : 0);
  differing_ = moved | differing_libraries({good.rocm, bad.rocm});
  if (flags_of(good) != flags_of(bad)) differing_ |= kFlags;
  if (without_repeats(divided_variables(good).rest) != without_repeats(divided_variables(bad).rest))
    differing_ |= kEnvironment;
  differing_ &= ~lost_;
}

model::Run Sides::mix(Parts new_parts, const fs::path& directory) const {
  model::Run run = bad_;
  if (new_parts == differing_) return run;
  new_parts |= lost_;
  const auto side = [&](Parts part) -> const Settings& {
    return ((new_parts & part) != 0 ? bad_ : good_).settings;
  };
  Settings& settings = run.settings;
  settings.debugger = side(kDebugger).debugger;
  settings.suite = side(kSuite).suite;
  flags_of(settings) = flags_of(side(kFlags));
  const Settings& compiler = side(kCompiler);
  std::tie(settings.toolchains, settings.hip_compiler, settings.rocm) =
      std::tie(compiler.toolchains, compiler.hip_compiler, compiler.rocm);

  sys::Variables variables = divided_variables(compiler).of_tree;
  const Trees trees{good_.settings.rocm, bad_.settings.rocm};
  const Parts libraries = differing_ & kRuntime;
  const bool swaps_libraries = (new_parts & libraries) != ((new_parts & kCompiler) != 0 ? libraries : 0);
  if (swaps_libraries) {
    link_libraries(trees, new_parts, directory / "lib");
    sys::Strings places = {directory / "lib"};
    for (const auto place : sys::split(variables["LD_LIBRARY_PATH"], ':')) {
      if (!place.empty() && place != compiler.rocm / "lib") places.emplace_back(place);
    }
    variables["LD_LIBRARY_PATH"] = sys::join(places, ":");
  }
  for (const auto& [name, value] : divided_variables(side(kEnvironment)).rest) {
    const auto [variable, is_new] = variables.emplace(name, value);
    if (!is_new && name.ends_with("PATH")) variable->second += ":" + value;
  }
  settings.set_variables = variables;
  for (const auto& [name, value] : host::attempt_variables(bad_.settings)) {
    if (!variables.contains(name)) settings.unset_variables.push_back(name);
  }
  if (libraries != 0)
    require_libraries(trees, new_parts, libraries, settings.debugger, host::tool_variables(settings));
  return run;
}

std::string Sides::change_in(Parts part) const {
  const Settings& good = good_.settings;
  const Settings& bad = bad_.settings;
  sys::Strings changes;
  if (part == kDebugger) {
    changes = {arrow(short_version(good_.environment.debugger_version),
                     short_version(bad_.environment.debugger_version)),
               arrow(good.debugger, bad.debugger)};
  } else if (part == kCompiler) {
    changes = {arrow(good.toolchains[0].version, bad.toolchains[0].version),
               arrow(good.toolchains[0].cc, bad.toolchains[0].cc), arrow(good.rocm, bad.rocm)};
  } else if (part == kSuite) {
    changes = {arrow(good.suite, bad.suite)};
  } else if (part == kFlags) {
    changes = {arrow(configuration_of(good_, {}).flags, configuration_of(bad_, {}).flags),
               arrow(std::string(name_of(good.check_type)), std::string(name_of(bad.check_type)))};
  } else if (part == kEnvironment) {
    // Only their names, since a value may be a secret.
    const sys::Variables before = without_repeats(divided_variables(good).rest);
    const sys::Variables after = without_repeats(divided_variables(bad).rest);
    sys::Variables changed;
    std::ranges::set_symmetric_difference(before, after, std::inserter(changed, changed.end()));
    for (const auto& [name, value] : changed) changes.push_back(name);
    return sys::join(changes, ", ");
  }
  std::erase(changes, "");
  return changes.empty() ? "" : changes[0];
}

}  // namespace blame
