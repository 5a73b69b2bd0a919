#pragma once

#include <array>
#include <string_view>

namespace model {

// A message in a log that points at the machine's set-up. A report explains each one once.
struct Symptom {
  std::string_view message;
  std::string_view explanation;
};

inline constexpr std::array<Symptom, 4> kSymptoms = {{
    {"no ROCm-capable device is detected",
     "The HIP runtime saw no GPU. Check that /dev/kfd and /dev/dri can be opened (groups render and video; "
     "--device in a container), that the job was granted a GPU, and that no *_VISIBLE_DEVICES hides it."},
    {"unable to enable GPU debugging due to a restriction error",
     "The kernel driver refused GPU debugging. Either the driver or firmware does not support it on this "
     "GPU, "
     "or another process is debugging the GPU; runs on one host must share --lock-dir."},
    {"ptrace: Operation not permitted",
     "The debugger may not trace a process. A container needs --cap-add SYS_PTRACE and --security-opt "
     "seccomp=unconfined; attaching needs kernel.yama.ptrace_scope=0."},
    {"No space left on device", "A disk is full. Attempts work in TMPDIR, or in --scratch."},
}};

}  // namespace model
