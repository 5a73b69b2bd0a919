"""What dejaroc says of the real runtime's and debugger's troubles. On the mock, every device is hung."""

import errno
import subprocess

import pytest
from stack import AS_NOBODY, GFX90A, GFX1031, ROCM

PROGRAM = """
#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void kernel() {}
int main(int argc, char**) {
  int count;
  if (hipError_t status = hipGetDeviceCount(&count)) return std::puts(hipGetErrorString(status)), 1;
  if (argc > 1) kernel<<<1, 1>>>();
  return argc > 1 ? hipDeviceSynchronize() : 0;
}
"""
REFUSALS = [
    (errno.EALREADY, "unable to enable GPU debugging due to a restriction error"),
    (errno.EBUSY, "enable_debug failed"),
]
# The runtime already waits for the device when it loads a kernel.
HUNG = "the probe did not end within its time limit while launching its kernel"
# Long enough for the probe to get as far as its kernel on a loaded machine.
LIMIT = ("--gpu-probe-timeout", 8)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    directory = tmp_path_factory.mktemp("program")
    (directory / "program.cpp").write_text(PROGRAM)
    build = [ROCM / "bin/hipcc", "--offload-arch=gfx90a", "-O0", "program.cpp", "-o", "program"]
    subprocess.run(build, cwd=directory, check=True)
    return directory / "program"


def add_session(ws, program, arguments="", wanted="exited normally", before=""):
    ws.add(
        "gdb.rocm/a",
        f"""
        load_lib rocm.exp
        with_rocm_gpu_lock {{
            clean_restart
            gdb_load {program}
            {before}
            gdb_test "run {arguments}" ".*{wanted}.*" "run"
        }}""",
    )


def run(ws, *args, **options):
    """Its output, on one line."""
    return " ".join(ws.run("gdb.rocm", "--rocm", ROCM, "--retries", 0, *args, **options).split())


def doctor(ws, *args, **options):
    found = ws.json("doctor", "--rocm", ROCM, "--toolchain", "gcc", "--testsuite", ws.suite, *args, **options)
    return {check["subject"]: check for check in found["checks"]}


def test_a_hung_device_is_found_by_the_probe_for_its_overridden_target(ws):
    ws.gpus = GFX1031
    ws.add("gdb.rocm/a", "pass a")
    output = run(ws, *LIMIT, env={"HSA_OVERRIDE_GFX_VERSION": "10.3.0"}, exit=3)
    # Without code for gfx1030, the probe would crash.
    assert [gpu["cause"] for gpu in ws.report()["sick_gpus"]] == [HUNG]
    assert "(gfx1030)" in output and "gfx1031" not in output


def test_a_kind_that_the_compiler_does_not_know_leaves_the_others_their_probe(ws):
    ws.gpus = f"99909 {GFX90A}"
    ws.add("gdb.rocm/a", "pass a")
    run(ws, *LIMIT, exit=3)
    causes = {gpu["device"]: gpu["cause"] for gpu in ws.report()["sick_gpus"]}
    assert "cannot build the probe" in causes["0"] and "gfx9639" in causes["0"]
    assert causes["1"] == HUNG


def test_a_kernel_that_hangs_under_the_debugger_leaves_evidence(ws, program):
    add_session(ws, program, "launch", before="set timeout 600")
    run(ws, "--gpu-probe", "true", "--file-timeout", 20, exit=1)
    (evidence,) = ws.latest.rglob("hang.txt")
    assert "== Last debugger command\nrun launch" in evidence.read_text()
    assert " in __device_stub__kernel" in evidence.read_text()


@pytest.mark.parametrize(("number", "message"), REFUSALS)
def test_a_refused_attach_is_explained(ws, program, number, message):
    add_session(ws, program, wanted="never printed")
    output = run(ws, "--gpu-probe", "true", env={"MOCK_KFD_DEBUG_ERRNO": str(number)}, exit=1)
    assert f'The logs of 1 job say "{message}". The kernel driver refused' in output


def test_a_missing_device_is_explained_from_a_log(ws, program):
    add_session(ws, program, before='gdb_test_no_output "set environment ROCR_VISIBLE_DEVICES=-1"')
    output = run(ws, "--gpu-probe", "true", exit=1)
    assert 'The logs of 1 job say "no ROCm-capable device is detected". The HIP runtime saw no GPU.' in output


def test_a_missing_device_is_explained_from_the_probe(ws):
    ws.gpus = None
    ws.add("gdb.rocm/a", "pass a")
    output = run(ws, "--gpus", 0, env={"HCC_AMDGPU_TARGET": "gfx90a"}, exit=3)
    assert "exited with status 1 while starting the runtime: no ROCm-capable device is detected" in output
    assert "The HIP runtime saw no GPU." in output


def test_one_forbidden_render_node_is_named_and_makes_no_run_green(ws):
    ws.gpus = f"{GFX90A} {GFX90A},render=600"
    ws.wrapper = AS_NOBODY
    ws.add("a", "pass a")
    ws.add("gdb.rocm/b", 'unsupported "no GPU"')
    ws.open_to_all()
    hidden = "/dev/dri/renderD129 cannot be opened, which hides every GPU from the runtime"
    assert hidden in " ".join(ws.run("--rocm", ROCM, exit=3).split())
    found = doctor(ws, exit=1)
    assert found["GPUs"]["finding"] == hidden
    assert "usermod -aG root" in found["/dev/dri"]["cure"]


def test_the_doctor_runs_the_probe_on_each_device_and_under_the_debugger(ws):
    ws.gpus = f"{GFX90A} {GFX90A}"
    found = doctor(ws, *LIMIT, exit=1)
    assert found["HIP compiler"]["severity"] == "ok"
    assert [(found[gpu]["severity"], found[gpu]["finding"]) for gpu in ("GPU 0", "GPU 1")] == [
        ("problem", HUNG)
    ] * 2
    assert found["GPU debugging"]["severity"] == "ok"


@pytest.mark.parametrize(("number", "message"), REFUSALS)
def test_the_doctor_finds_a_refused_attach(ws, number, message):
    refusing = {"MOCK_KFD_DEBUG_ERRNO": str(number)}
    found = doctor(ws, "--gpu-probe", "true", env=refusing, exit=1)
    assert found["GPU 0"]["severity"] == "ok"
    assert message in found["GPU debugging"]["finding"]
    assert "The kernel driver refused" in found["GPU debugging"]["cure"]
