#include "judge/conditions.h"

#include <algorithm>

#include "judge/version.h"

namespace judge {
namespace {

using Text = const std::string&;

bool fits_in_any_case(Text glob, Text value) {
  return sys::glob_matches(sys::lower(glob), sys::lower(value));
}

bool fits_version(Text range, Text version) { return in_range(version, range); }

bool fits_gpu(Text glob, Text kinds) {
  const auto each = sys::split(kinds, '+');
  return sys::glob_matches(glob, kinds) || std::ranges::any_of(each, [&](auto kind) {
           return sys::glob_matches(sys::lower(glob), std::string(kind));
         });
}

}  // namespace

Circumstances::Circumstances(const model::Run& run, const model::JobKey& job)
    : run_(run),
      here_(configuration_of(run, job)),
      debugger_version_(version_in(run.environment.debugger_version)) {
  if (const auto* toolchain = find_toolchain(run.settings, job.toolchain))
    compiler_version_ = version_in(toolchain->version);
}

std::vector<UnmetCondition> Circumstances::unmet(const model::When& when) const {
  std::vector<UnmetCondition> conditions;
  const auto test = [&](Text name, Text wanted, Text found, bool (*fits)(Text, Text)) {
    if (!wanted.empty() && !fits(wanted, found)) conditions.push_back({name, wanted, found});
  };
  test("toolchain", when.toolchain, here_.toolchain, fits_in_any_case);
  test("board", when.board, here_.board, sys::glob_matches);
  test("flags", when.flags, here_.flags, sys::glob_matches);
  test("check type", when.check_type, here_.check_type, sys::glob_matches);
  test("GPU", when.gpu, here_.gpu, fits_gpu);
  test("branch", when.branch, here_.branch, sys::glob_matches);
  test("compiler version", when.compiler, compiler_version_, fits_version);
  test("debugger version", when.debugger, debugger_version_, fits_version);
  for (const auto& [key, glob] : when.labels)
    test("label " + key, glob, label_of(run_, key), sys::glob_matches);
  return conditions;
}

}  // namespace judge
