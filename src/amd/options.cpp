#include "amd/options.h"

#include "amd/argparse.h"
#include "flags/common_flags.h"

namespace amd {

void add_shared_flags(flags::Flags& flags, SharedOptions& options) {
  flags::add_gpu_flags(flags, options.request);
  flags::add_ci_flags(flags, options.request, options.labels);
  options.request.settings.file_timeout = 3600;
  flags.option("--file-timeout", "S", options.request.settings.file_timeout, 1,
               "Limit for one attempt (default: 3600)");
  flags::add_pass_env_flag(flags, options.request.settings.passed_variables);
  flags.flag("--incomplete-exit-3", options.incomplete_exits_3,
             "Exit 3 and not 1 when the run is incomplete, so that CI can requeue it");
  flags.command_line_only();
  flags.group(kScriptFlags);
  flags.flag("--try-rocm-path", options.try_rocm_path, "Take the ROCm tree from ROCM_PATH");
}

fs::path find_root(const SharedOptions& options, const fs::path& script, const fs::path& landmark) {
  for (const std::string name : {"ROCM_PATH", "OUTPUT_ARTIFACTS_DIR"}) {
    const auto value = sys::variable(name);
    if (!value || (name == "ROCM_PATH" && !options.try_rocm_path)) continue;
    if (!fs::is_directory(*value)) sys::fail("{} is {}, which is not a directory", name, *value);
    return host::absolute_path(*value);
  }
  // A program in ROOT/bin is one level nearer than a script in ROOT/tests/NAME.
  for (const char* up : {"../..", ".."}) {
    fs::path root = host::absolute_path(script.parent_path() / up);
    if (fs::exists(root / landmark)) return root;
  }
  return {};
}

void apply_script_policy(SharedOptions& options) {
  live::RunRequest& request = options.request;
  request.labels = flags::parse_labels(options.labels);
  request.policy.retry_identical = true;
  request.stored_expectations = false;
  if (!options.try_rocm_path) request.settings.unset_variables.emplace_back("ROCM_PATH");
}

int script_exit_code(const SharedOptions& options, model::Verdict verdict) {
  return verdict == model::Verdict::incomplete && !options.incomplete_exits_3 ? flags::kFail
                                                                              : flags::exit_code(verdict);
}

}  // namespace amd
