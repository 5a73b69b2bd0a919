#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace model {

// A message in a log that points at the machine's set-up. A report explains each one once.
struct Symptom {
  std::string_view message;
  std::string_view explanation;
};

// Where one message brings others with it, the cause comes before its effects.
inline constexpr auto kSymptoms = std::to_array<Symptom>({
    {"No space left on device", "A disk is full. Attempts work in TMPDIR, or in --scratch."},
    {"ptrace: Operation not permitted",
     "The debugger may not trace a process. A container needs --cap-add SYS_PTRACE and --security-opt "
     "seccomp=unconfined; attaching needs kernel.yama.ptrace_scope=0."},
    {"no ROCm-capable device is detected",
     "The HIP runtime saw no GPU. Check that /dev/kfd and every GPU's node in /dev/dri can be opened (groups "
     "render and video; --device in a container), that the job was granted a GPU, that no *_VISIBLE_DEVICES "
     "hides it, and that this ROCm supports it under any HSA_OVERRIDE_GFX_VERSION."},
    {"AMD GPU driver's version",
     "amd-dbgapi does not work with this kernel driver. Install the amdgpu driver of the same ROCm release."},
    {"unable to enable GPU debugging due to a restriction error",
     "The kernel driver refused GPU debugging. Either the driver or firmware does not support it on this "
     "GPU, "
     "or another process is debugging the GPU; runs on one host must share --lock-dir."},
    {"enable_debug failed",
     "The kernel driver refused to let the debugger attach to the GPUs, and dmesg may say why. It does so if "
     "a "
     "GPU's firmware cannot be debugged, or if the GPU takes one debugger at a time and has one; runs on one "
     "host must share --lock-dir."},
    {"HW Exception by GPU node",
     "The driver found a GPU hung or failing, and dmesg has its account. A reset ends every program on that "
     "GPU."},
    {"no kernel image is available for execution on the device",
     "A program has no code for the GPU that it ran on. Check HCC_AMDGPU_TARGET, HSA_OVERRIDE_GFX_VERSION "
     "and "
     "any --offload-arch."},
});

// The one that explains the text best, or null.
inline const Symptom* symptom_in(std::string_view text) {
  const auto* found = std::ranges::find_if(kSymptoms, [&](const Symptom& symptom) {
    return text.find(symptom.message) != std::string_view::npos;
  });
  return found == kSymptoms.end() ? nullptr : found;
}

}  // namespace model
