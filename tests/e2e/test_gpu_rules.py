"""What counts as using a GPU, who may hold one when, and what an attempt sees. The devices are simulated."""

import shutil
import subprocess

import pytest
from helpers import BIN, script
from test_gpu import PRELUDE, add, assert_no_overlap, devices, journal, on

WORK = "note take; after 200; pass work; note give"
LOCKED = "load_lib rocm.exp; with_rocm_gpu_lock {pass a}"

# Runs a command where the kernel's topology is that in $1.
MADE_UP_HOST = """
mount --bind "$1/class" /sys/class
for name in null zero urandom tty; do : > "$1/dev/$name"; mount --bind "/dev/$name" "$1/dev/$name"; done
mount --bind /dev/pts "$1/dev/pts"; mount --rbind "$1/dev" /dev
shift; exec "$@"
"""


def start_on_amd(ws, versions, *args, env=None):
    if subprocess.run(["unshare", "-m", "true"], check=False).returncode != 0:
        pytest.skip("no mount namespace can be made")
    host = ws.root / f"host{len(ws.started)}"
    for name in ("dev/dri", "dev/pts"):
        (host / name).mkdir(parents=True)
    (host / "dev/kfd").touch()
    (host / "dev/fd").symlink_to("/proc/self/fd")
    for n, version in enumerate([0, *versions]):
        node = host / f"class/kfd/kfd/topology/nodes/{n}"
        node.mkdir(parents=True)
        (host / f"dev/dri/renderD{127 + n}").touch()
        (node / "properties").write_text(
            f"simd_count {8 * n}\ngfx_target_version {version}\ndrm_render_minor {127 + n}\nunique_id {n}\n"
        )
    subprocess.run(["mknod", host / "dev/ptmx", "c", "5", "2"], check=True)
    words = ws.run_args("gdb.rocm", "--gpu-probe", "true", "--lock-dir", ws.root / "locks", *args)
    ws.started.append(
        subprocess.Popen(
            ["unshare", "-m", "sh", "-ec", MADE_UP_HOST, "-", host, BIN / "dejaroc", *map(str, words)],
            cwd=ws.root,
            env=ws.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
    )
    return ws.started[-1]


def finish(process, exit=0):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == exit, output
    return output


def nvidia(ws, *capabilities):
    lines = "\n".join(f"{n}, GPU-{n}, Stand-in, {capability}, 1" for n, capability in enumerate(capabilities))
    script(ws.root / "bin/nvidia-smi", f"echo '{lines}'")
    ws.env["PATH"] = f"{ws.root / 'bin'}:{ws.env['PATH']}"
    ws.env.pop("CUDA_VISIBLE_DEVICES", None)
    return ("gdb.rocm", "--gpu-probe", "true", "--lock-dir", "locks")


@pytest.mark.parametrize("gpus", [(), ("--gpus", "0")])
def test_the_probe_goes_through_the_launcher(ws, gpus):
    ws.add("gdb.rocm/a", LOCKED)
    flags = ("gdb.rocm", *gpus, "--lock-dir", "locks", "--gpu-probe", 'test "$HARD_NODE" = gpu')
    ws.run(*flags, "--launcher", "env HARD_NODE=gpu")
    assert "the probe exited with status 1" in ws.run(*flags, "--launcher", "env HARD_NODE=cpu", exit=3)


def test_a_device_that_no_probe_has_tried_is_not_known_to_be_healthy(ws):
    ws.add("gdb.rocm/a", LOCKED)
    flags = nvidia(ws, "9.0")
    script(ws.root / "bin/nvcc", "exit 1")
    assert "no GPU is known to be healthy" in ws.run("gdb.rocm", "--lock-dir", "locks", exit=3)
    ws.run(*flags)


def test_files_that_take_no_lock_hold_their_device_throughout_and_pass(ws):
    for name in "abc":
        add(ws, name, WORK)
    ws.call(*on(ws, "0", "-j", 3))
    assert len(journal(ws)) == 6
    assert_no_overlap(ws)


def test_a_lock_that_the_test_loads_late_is_taken_over(ws):
    (ws.suite / "lib/gdb-lock.exp").write_text("")
    (ws.suite / "lib/rocm.exp").write_text("""
proc lock_file_acquire {path} { error "not taken over" }
proc lock_file_release {lock} { error "not taken over" }
proc with_rocm_gpu_lock {body} {
    set lock [lock_file_acquire $::objdir/gpu-parallel.lock]
    uplevel 1 $body
    lock_file_release $lock
}
""")
    for name in "abc":
        add(ws, name)
    ws.call(*on(ws, "0", "-j", 3))
    assert_no_overlap(ws)


def test_a_lock_of_another_design_is_left_alone_and_the_device_is_held_throughout(ws):
    (ws.suite / "lib/rocm.exp").write_text("""
proc take_slot {} {}
proc with_rocm_gpu_lock {body} { take_slot; uplevel 1 $body }
""")
    for name in "abc":
        add(ws, name, "note take; with_rocm_gpu_lock {pass work}; after 200; note give")
    add(ws, "skips", "unsupported {another architecture}")
    ws.call(*on(ws, "0", "-j", 3))
    assert_no_overlap(ws)


def test_a_file_elsewhere_that_takes_the_gpu_lock_keeps_gpu_jobs_out(ws):
    for name in "ab":
        add(ws, name)
        ws.add(name, PRELUDE.replace("$env(ROCR_VISIBLE_DEVICES)", "0") + f"with_rocm_gpu_lock {{{WORK}}}")
    ws.call(*on(ws, "0", "gdb.t", "-j", 4))
    assert_no_overlap(ws)


def test_on_gfx908_debuggers_take_turns_across_runs_on_other_devices(ws):
    for name in "abc":
        add(ws, name)
    host = [90010, 90010, 90008]
    runs = [
        start_on_amd(ws, host, "-j", 3, "--out", f"o{n}", env={"ROCR_VISIBLE_DEVICES": visible})
        for n, visible in enumerate(["0,1", "2"])
    ]
    for run in runs:
        finish(run)
    assert [what for what, _, _ in journal(ws)] == ["take", "give"] * 6


def test_on_later_gpus_debuggers_work_side_by_side(ws):
    for name, other in ("ab", "ba"):
        add(ws, name, f"""with_rocm_gpu_lock {{
            exec touch $env(HARD_STATE)/{name}
            while {{![file exists $env(HARD_STATE)/{other}]}} {{after 20}}
            pass met }}""")  # fmt: skip
    # Both devices are probed by the time that the tools have been checked.
    finish(start_on_amd(ws, [90402, 110000], "-j", 2, "--retries", 0, "--file-timeout", 60))


def test_the_architecture_query_and_the_cache_follow_the_devices_that_are_seen(ws):
    with open(ws.suite / "lib/rocm.exp", "a") as library:
        library.write("""
gdb_caching_proc find_amdgpu_devices {} { return {gfx90a gfx90a gfx1100} }
gdb_caching_proc seen {} { llength [split $::env(ROCR_VISIBLE_DEVICES) ,] }
""")
    body = 'with_rocm_gpu_lock {note "[join [find_amdgpu_devices] +]/$env(HCC_AMDGPU_TARGET)/[seen]"; pass a}'
    for name in ("one", "every"):
        add(ws, name, body)
    (ws.suite / "gdb.rocm/every.cpp").write_text("int main () { hipSetDevice (1); }")
    finish(start_on_amd(ws, [90010, 90010, 110000], "-j", 1, "--gpus", "0,1"))
    assert {job: what for what, _, job in journal(ws)} == {
        "one": "gfx90a/gfx90a/1",
        "every": "gfx90a+gfx90a/gfx90a/2",
    }


def test_only_the_same_kind_of_gpu_clears_a_failure(ws):
    ws.add("gdb.rocm/a", """
        load_lib rocm.exp
        set mark $env(HARD_STATE)/first
        if {![file exists $mark]} {exec echo $env(CUDA_VISIBLE_DEVICES) > $mark}
        with_rocm_gpu_lock {gdb_assert {$env(CUDA_VISIBLE_DEVICES) ne [exec cat $mark]} work}""")  # fmt: skip
    output = ws.run(*nvidia(ws, "8.0", "9.0"), exit=1)
    kinds = {"0": ("sm_80", "sm_90"), "1": ("sm_90", "sm_80")}[devices(ws.report().job("a"))[0]]
    assert "fails on {}, passes on {}".format(*kinds) in output
    shutil.rmtree(ws.state)
    ws.state.mkdir()
    assert "fails only on GPU" in ws.run(*nvidia(ws, "8.0", "9.0", "9.0", "8.0"))


def test_rocgdbs_own_skips_under_optimisation_pass_and_no_others(ws):
    def corefile_job(predicate, *flags, exit):
        ws.add("gdb.rocm/runtime-core", f"proc {predicate} {{}} {{return 0}}\nrequire {predicate}\n{LOCKED}")
        places = ("--testsuite-dir", ws.suite, "--rocgdb-bin", shutil.which("gdb"), "--toolchain", "gnu")
        gpu = ("--gpus", "0", "--gpu-probe", "true", "--lock-dir", "locks")
        return ws.call(*places, *gpu, "--gpu-corefile-tests", *flags, program="test_rocgdb", exit=exit)

    assert "expectations declare every skip" in corefile_job(
        "no_optimized_code", "--optimization=-O3", exit=0
    )
    corefile_job("no_lto", "--optimization=-flto", "--no-xfail", exit=0)
    assert "nothing was tested" in corefile_job("allow_hip_tests", "--optimization=-O3", exit=1)
