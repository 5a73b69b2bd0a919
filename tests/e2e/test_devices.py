"""Devices in a made-up topology of the kernel's. tests/rocm shows that the real runtime sees them so."""

import fcntl
import json
import subprocess

import pytest
from helpers import BIN, script

# Makes the directory `machine` stand for the kernel's topology and the device files.
ON_GPUS = """
    for name in null zero urandom tty; do : > machine/dev/$name; mount --bind /dev/$name machine/dev/$name; done
    mount --rbind /dev/pts machine/dev/pts
    : > machine/dev/ptmx; mount --bind /dev/pts/ptmx machine/dev/ptmx
    mount --bind machine/class /sys/class && mount --rbind machine/dev /dev && exec "$@"
"""
# As under the real runtime, a probe dies unless it has code for the target, here gfx1030.
COMPILER = """
    case "$*" in
      *=gfx9639*) echo "clang: error: unsupported HIP gpu architecture: gfx9639"; exit 1 ;;
      *=gfx1030*) end='exit 0' ;;
      *) end='kill -SEGV $$' ;;
    esac
    printf '#!/bin/sh\\necho "probe step: launching its kernel"\\n%s\\n' "$end" > gpu-probe
    chmod +x gpu-probe
"""


@pytest.fixture
def on_gpus(ws):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("this needs a mount namespace")
    script(ws.root / "on-gpus", ON_GPUS)
    compiler = script(ws.root / "hipcc", COMPILER)
    ws.add("gdb.rocm/a", "load_lib rocm.exp; with_rocm_gpu_lock {pass a}")
    devices = ws.root / "machine/dev"
    for name in ("dri", "pts"):
        (devices / name).mkdir(parents=True)
    (devices / "kfd").touch()
    (devices / "fd").symlink_to("/proc/self/fd")

    def call(versions, *args, **options):
        for n, version in enumerate(versions):
            node = ws.root / f"machine/class/kfd/kfd/topology/nodes/{n}"
            node.mkdir(parents=True, exist_ok=True)
            properties = (
                f"simd_count 8\ngfx_target_version {version}\ndrm_render_minor {128 + n}\nunique_id 5\n"
            )
            (node / "properties").write_text(properties)
            (devices / f"dri/renderD{128 + n}").touch()
        command = ["--mount", ws.root / "on-gpus", BIN / "dejaroc", *args]
        flags = ["--hip-compiler", compiler, "--lock-dir", ws.root / "locks"]
        return ws.call(*command, *flags, program="/usr/bin/unshare", **options)

    return call


def test_the_probe_is_built_for_an_overridden_target(ws, on_gpus):
    args = ws.run_args("gdb.rocm")
    assert "(gfx1030)" in on_gpus([100301], *args, env={"HSA_OVERRIDE_GFX_VERSION": "10.3.0"})
    on_gpus([100301], *args, exit=3)
    assert "(Segmentation fault) while launching its kernel" in ws.report()["sick_gpus"][0]["cause"]


def test_a_kind_that_the_compiler_does_not_know_is_left_out(ws, on_gpus):
    # This file keeps the run going until every device is probed, and cannot do with one.
    ws.add("gdb.rocm/multi-gpu", "pass b")
    on_gpus([99909, 100300], *ws.run_args("gdb.rocm"), exit=3)
    report = ws.report()
    assert [(gpu["device"], "architecture: gfx9639" in gpu["cause"]) for gpu in report["sick_gpus"]] == [
        ("0", True)
    ]
    assert report.job("a")["status"] == "passed" and report.job("a")["attempts"][0]["gpu"] == "1"


def test_a_set_up_that_hides_the_gpus_does_not_make_their_jobs_optional(ws, on_gpus):
    ws.add("gdb.rocm/a", 'unsupported "no GPU"')
    ws.add("b", "pass b")
    debugger = script(ws.root / "rocgdb", 'exec gdb "$@"')
    output = on_gpus(
        [90010], *ws.run_args("--gdb", debugger), env={"HSA_OVERRIDE_GFX_VERSION": "9.0.a"}, exit=3
    )
    assert 'HSA_OVERRIDE_GFX_VERSION is "9.0.a", and not a version such as 10.3.0' in " ".join(output.split())


def test_a_hidden_device_of_this_host_is_not_taken_on_trust(ws, on_gpus):
    twice = {"ROCR_VISIBLE_DEVICES": "1", "HIP_VISIBLE_DEVICES": "1"}
    args = ws.run_args("gdb.rocm", "--gpus", 1)
    assert "hides every GPU" in on_gpus([100300] * 2, *args, env=twice, exit=2)
    on_gpus([100300] * 2, *args, env=twice | {"SLURM_JOB_ID": "7"})
    assert ws.report()["environment"]["gpus"][0]["render_node"] == "renderD129"


def test_the_doctor_probes_each_device_that_no_run_is_using(ws, on_gpus):
    (ws.root / "locks").mkdir()
    probe = (
        '[ "$ROCR_VISIBLE_DEVICES" = 0 ] || { echo "HW Exception by GPU node-2 reason :GPU Hang"; exit 1; }'
    )
    args = ("doctor", "--toolchain", "gcc", "--gpu", "required", "--format", "json")
    with open(ws.root / "locks/gpu-GPU-0000000000000005-renderD130.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        output = on_gpus([100300] * 3, *args, "--gpu-probe", probe, exit=1)
    found = {check["subject"]: check for check in json.loads(output)["checks"]}
    assert [found[f"GPU {n}"]["severity"] for n in range(3)] == ["ok", "problem", "warning"]
    assert "The driver found a GPU hung" in found["GPU 1"]["cure"]
    assert "a run is using it" in found["GPU 2"]["finding"]
    assert '"runs a kernel"' in on_gpus([100300] * 3, *args, exit=None)
