#pragma once

#include "flags/flags.h"
#include "live/run_request.h"

// What the two commands that replace AMD's scripts share.
namespace amd {

struct SharedOptions {
  live::RunRequest request;
  sys::Strings labels;
  bool incomplete_exits_3 = false;
  bool try_rocm_path = false;
};

// dejaroc's own flags, which DEJAROC_* variables can set too. Flags declared after this are AMD's, and
// cannot be set so.
void add_shared_flags(flags::Flags& flags, SharedOptions& options);

// The tree: ROCM_PATH if asked for, else OUTPUT_ARTIFACTS_DIR, else two directories above the script's if
// `landmark` is there. Empty if there is none.
fs::path find_root(const SharedOptions& options, const fs::path& script, const fs::path& landmark);

// The labels, and AMD's policy and environment.
void apply_script_policy(SharedOptions& options);
int script_exit_code(const SharedOptions& options, model::Verdict verdict);

}  // namespace amd
