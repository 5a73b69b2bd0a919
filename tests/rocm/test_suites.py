"""The bundled suite and GDB's own gdb.rocm, as far as they go on GPUs that never end a kernel."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import ROOT
from stack import GDB_SUITE, GFX90A, GFX942, GFX1031, GFX1100, ROCM

BUNDLED = ROOT / "testsuites"
# Each job then has a GPU to hang on, and none is taken out of use for it.
MANY_GPUS = " ".join([GFX90A] * 8)
ON_HUNG_GPUS = ("--rocm", ROCM, "--toolchain", "gcc", "--gpu-probe", "true", "--retries", 0)
TIMEOUT = 8
# The commands that let a program of the bundled suite run on to its kernel.
RESUMING = (
    r"run to \S+|loading=\w+: stop on the line|stop at the fault|continue to breakpoint: device function"
)


@pytest.fixture(autouse=True)
def harmless_hangs(ws):
    """Hung programs must neither make other files' commands late, nor outlive make check."""
    ws.env["MOCK_KFD_SPIN_SLOWLY"] = "1"
    ws.wrapper = ["unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", '"$@"; exit', "sh"]


def finish(process):
    return process.communicate(timeout=1800)[0]


def test_the_bundled_suite_passes_every_check_up_to_its_first_kernel(ws):
    ws.gpus = f"{GFX90A} {GFX942} {GFX1100} {GFX90A} {GFX942} {GFX1100} {GFX90A} {GFX942}"
    trace = {"AMD_LOG_LEVEL": "3", "AMD_LOG_LEVEL_FILE": str(ws.state / "hip")}
    ws.call("run", "--testsuite", BUNDLED, *ON_HUNG_GPUS, "--timeout", 5, "gdb.rocm", env=trace, exit=1)
    jobs = ws.report()["jobs"]
    assert len(jobs) == len(list(BUNDLED.glob("gdb.rocm/*.exp")))
    assert {job["status"] for job in jobs if "/host-" in job["file"]} == {"passed"}
    kernel_jobs = [job for job in jobs if "/kernel-" in job["file"]]
    assert all(job["failures"] for job in kernel_jobs)
    hangs = [failure for job in kernel_jobs for failure in job["failures"]]
    for hang in hangs:
        assert hang["kind"] == "timeout" and re.fullmatch(RESUMING, hang["check"])
    # The runtime's own trace tells that from a program that was merely slow.
    on_device = [
        re.search("Created SWq|Using native code object", log.read_text()) for log in ws.state.glob("hip*")
    ]
    assert sum(map(bool, on_device)) == len(hangs)


@pytest.mark.parametrize(
    "setting",
    [
        "",
        "ROCR_VISIBLE_DEVICES=2,0",
        "ROCR_VISIBLE_DEVICES=1,7,0",
        "ROCR_VISIBLE_DEVICES=GPU-000000000000abc4",
        "ROCR_VISIBLE_DEVICES=-1",
        "HIP_VISIBLE_DEVICES=1",
        "CUDA_VISIBLE_DEVICES=2",
        "ROCR_VISIBLE_DEVICES=2,1 HIP_VISIBLE_DEVICES=1",
        "HSA_OVERRIDE_GFX_VERSION=10.3.0",
        "HSA_OVERRIDE_GFX_VERSION_2=10.3.0",
        "HSA_OVERRIDE_GFX_VERSION_3=11.0.1",
    ],
)
def test_the_bundled_suite_builds_for_the_devices_that_hip_sees(ws, list_targets, setting):
    ws.gpus = f"{GFX90A} {GFX942},render=missing {GFX1031} {GFX1100}"
    variables = dict(word.split("=") for word in setting.split())
    ws.add("a", 'load_lib rocm.exp; pass "for [gpu_targets]."')
    printed = ws.output_of("/usr/bin/runtest", "--all", "--tool", "gdb", "--srcdir", ws.suite, env=variables)
    (built_for,) = re.findall(r"^PASS: .*: for (.*)\.$", printed, re.MULTILINE)
    assert built_for.split() == sorted(set(ws.output_of(list_targets, env=variables).split()))


@pytest.fixture(scope="module")
def list_targets(tmp_path_factory):
    directory = tmp_path_factory.mktemp("targets")
    (directory / "targets.cpp").write_text(r"""
        #include <hip/hip_runtime_api.h>
        #include <cstdio>
        #include <cstring>
        int main() {
          hipDeviceProp_t device;
          for (int i = 0; hipGetDeviceProperties(&device, i) == hipSuccess; ++i)
            std::puts(std::strtok(device.gcnArchName, ":"));
        }
    """)
    build = ["g++", "-D__HIP_PLATFORM_AMD__", "targets.cpp", "-lamdhip64", "-o", "targets"]
    subprocess.run(build, cwd=directory, check=True)
    return directory / "targets"


def checks_in(sum_file, file):
    return re.findall(rf"^(?:[XK]?PASS|[XK]?FAIL|UN[A-Z]+): {file}: .*", sum_file.read_text(), re.MULTILINE)


def make_check(ws, file):
    """In a build directory of its own, so that it does not wait for another file's lock."""
    directory = ws.root / "make" / Path(file).stem / "gdb/testsuite"
    directory.mkdir(parents=True)
    subprocess.run(["sh", GDB_SUITE / "configure"], cwd=directory, check=True, capture_output=True)
    subprocess.run(["make", "site.exp"], cwd=directory, check=True, capture_output=True)
    with open(directory / "site.exp", "a") as site:
        site.write(f"set gdb_test_timeout {TIMEOUT}\n")
    flags = f"RUNTESTFLAGS=GDB={ROCM}/bin/rocgdb"
    path = {"PATH": f"{ROCM}/bin:{ws.env['PATH']}"}
    finish(ws.start("-C", directory, "check", f"TESTS={file}", flags, program="/usr/bin/make", env=path))
    return checks_in(directory / "gdb.sum", file)


def test_gdbs_own_files_build_and_give_the_checks_of_make_check(ws):
    ws.gpus = MANY_GPUS
    longest_first = sorted(GDB_SUITE.glob("gdb.rocm/*.exp"), key=lambda path: -path.stat().st_size)
    files = [f"gdb.rocm/{path.name}" for path in longest_first]
    assert len(files) >= 19
    ours = ws.start("run", "-q", *ON_HUNG_GPUS, "--timeout", TIMEOUT, "-j", 2, "gdb.rocm")
    with ThreadPoolExecutor(6) as pool:
        theirs = dict(zip(files, pool.map(lambda file: make_check(ws, file), files), strict=True))
    finish(ours)
    report = ws.report()
    for file in files:
        job = report.job(Path(file).stem)
        kinds = {failure["kind"] for failure in job["failures"]}
        assert "build" not in kinds and job["status"] in ("passed", "failed"), file
        checks = checks_in(ws.latest / "gcc/gdb.sum", file)
        if file == "gdb.rocm/interrupt-twice.exp":
            # Its program aborts itself after 30 s, and so races with the checks that follow the first hang.
            assert checks[0] == theirs[file][0]
        elif "unfinished" in kinds:
            # dejaroc cuts a file short after some timeouts in a row.
            assert checks and checks == theirs[file][: len(checks)]
        else:
            assert checks and checks == theirs[file]


def test_clang_builds_for_gdbs_own_suite_in_the_place_of_hipcc(ws):
    # The stack's hipcc takes this option away, since only AMD's Clang knows it.
    clang = ws.root / "clang++"
    clang.write_text((ROCM / "bin/hipcc").read_text().replace("/usr/bin/hipcc", str(ROCM / "bin/amdclang++")))
    clang.chmod(0o755)
    ws.gpus = f"{GFX1100} {GFX1100}"
    files = ("gdb.rocm/simple.exp", "gdb.rocm/code-object-load-while-breakpoint-hit.exp")
    ws.call("run", *ON_HUNG_GPUS, "--timeout", TIMEOUT, "--hip-compiler", clang, *files, exit=1)
    assert {job["failures"][0]["kind"] for job in ws.report()["jobs"]} == {"timeout"}
    (program,) = ws.latest.glob("gcc/unix/gdb.rocm/simple/1/outputs/simple")
    assert b"amdhsa--gfx1100" in program.read_bytes()
    builds = re.findall(r"Executing on host: (.*\.cpp.*)", (ws.latest / "gcc/gdb.log").read_text())
    assert len(builds) >= 3 and all(str(clang) in build for build in builds)
