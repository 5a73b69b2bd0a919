import shutil
import subprocess

from helpers import BIN, script

# Runs a command with ptrace refused, as a container's seccomp profile may.
NO_PTRACE = r"""
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char** argv) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 99;
  return execv(argv[1], argv + 1);
}
"""


def checks(ws, *args, **options):
    return {check["subject"]: check for check in ws.json("doctor", *args, **options)["checks"]}


def test_a_working_machine_with_no_gpu_in_a_slurm_job(ws):
    found = checks(ws, env={"SLURM_JOB_ID": "42", "ROCR_VISIBLE_DEVICES": "", "CUDA_VISIBLE_DEVICES": ""})
    for subject in (
        "debugger",
        "Python in GDB",
        "DejaGnu",
        "gcc C",
        "gcc C++",
        "gcc Fortran",
        "llvm C",
        "HIP compiler",
    ):
        assert found[subject]["severity"] == "ok", found[subject]
    assert "the debugger stops in" in found["llvm C"]["finding"]
    assert "job 42 was granted no GPU" in found["Slurm"]["finding"]
    assert all(check["cure"] for check in found.values() if check["severity"] != "ok")
    assert not (ws.root / ".dejaroc").exists()


def test_broken_tools_are_each_named(ws):
    script(ws.root / "bad-cc", "echo 'cannot find crt1.o'; exit 1")
    (ws.root / "rocm/lib/asan").mkdir(parents=True)
    args = [
        "--rocm",
        "rocm",
        "--toolchain",
        "bad=./bad-cc",
        "--hip-compiler",
        ws.root / "bad-cc",
        "--gpu",
        "required",
    ]
    found = checks(ws, *args, exit=1)
    assert "rocm/bin/rocgdb is missing" in found["debugger"]["finding"]
    assert "cannot find crt1.o" in found["bad C"]["finding"]
    assert found["HIP compiler"]["severity"] == "problem"
    assert found["HSA_XNACK"]["cure"] == "export HSA_XNACK=1"


def test_a_seccomp_filter_is_found_by_doctor_and_by_run(ws):
    subprocess.run(["gcc", "-xc", "-", "-o", ws.root / "no-ptrace"], input=NO_PTRACE.encode(), check=True)
    ws.add("a", "pass a")
    for args, code in ((["doctor", "--toolchain", "gcc", "--gpu", "off"], 1), (ws.run_args(), 2)):
        output = ws.call(
            BIN / "dejaroc", *args, "--gdb", shutil.which("gdb"), program=ws.root / "no-ptrace", exit=code
        )
        assert "--cap-add SYS_PTRACE" in output
        assert code == 2 or "is refused, under a seccomp filter" in output
