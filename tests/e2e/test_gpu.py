"""Simulated devices: a device is a name, and it is sick while a file of that name exists."""

import itertools

import pytest
from helpers import ONCE, wait_for

PRELUDE = """
load_lib rocm.exp
set gpu $env(ROCR_VISIBLE_DEVICES)
proc note {what} {
    set file [open $::env(HARD_STATE)/journal a]
    puts $file "$what $::gpu [file rootname [file tail [info script]]]"
    close $file
}
proc healthy {} {expr {![file exists $::env(HARD_STATE)/sick-$::gpu]}}
proc sicken {} {close [open $::env(HARD_STATE)/sick-$::gpu a]}
"""
HOLD = "with_rocm_gpu_lock {note take; after 300; if {[healthy]} {pass work} else {fail work}; note give}"
PROBE = 'test ! -e "$HARD_STATE/sick-$ROCR_VISIBLE_DEVICES"'


def add(ws, name, body=HOLD):
    ws.add(f"gdb.rocm/{name}", PRELUDE + body)


def on(ws, gpus, *args, probe=PROBE):
    return ws.run_args(
        "gdb.rocm", "--gpus", gpus, "--gpu-probe", probe, "--lock-dir", ws.root / "locks", *args
    )


def journal(ws):
    path = ws.state / "journal"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def assert_no_overlap(ws):
    holders = {}
    for what, gpus, job in journal(ws):
        for gpu in gpus.split(","):
            assert holders.get(gpu) == (None if what == "take" else job)
            holders[gpu] = job if what == "take" else None


def devices(job):
    return [attempt["gpu"] for attempt in job["attempts"]]


def test_every_device_is_used_and_has_one_holder_at_a_time_across_runs(ws):
    for n in range(6):
        add(ws, f"t{n}")
    add(ws, "multi-gpu-pair")
    runs = [ws.start(*on(ws, "0,1,2", "-j", 4, "--out", name)) for name in ("one", "two")]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(journal(ws)) == 28
    assert_no_overlap(ws)
    report = ws.report(ws.root / "one")
    assert devices(report.job("multi-gpu-pair")) == ["0,1,2"]
    assert {devices(report.job(f"t{n}"))[0] for n in range(6)} == {"0", "1", "2"}


def test_the_lease_lasts_until_the_debugger_is_gone(ws):
    # As GDB's own with_rocm_gpu_lock does, this lets go of the lock before the debugger exits.
    body = """
        clean_restart
        set lock [lock_file_acquire $GDB_LOCK_DIR/gpu-parallel.lock]
        note take; pass work
        lock_file_release $lock
        after 1000
        note give; gdb_exit"""
    add(ws, "a", body)
    add(ws, "b", body)
    ws.call(*on(ws, "0", "-j", 2))
    assert_no_overlap(ws)


def test_waiting_is_no_timeout_and_keeps_no_cpu_job_back(ws):
    add(
        ws,
        "holder",
        "with_rocm_gpu_lock {note take; while {![file exists $env(HARD_STATE)/go]} {after 20}; pass a; note give}",
    )
    holder = ws.start(*on(ws, "0", "--out", "holder"))
    wait_for(lambda: journal(ws))
    (ws.suite / "gdb.rocm/holder.exp").rename(ws.root / "holder.exp")
    add(ws, "waiter", "with_rocm_gpu_lock {pass a}")
    ws.add("cpu", "exec touch $env(HARD_STATE)/cpu; pass a")
    waiter = ws.start(*on(ws, "0", "gdb.t", "-j", 1, "--file-timeout", 3, "--gpu-probe", "true"))
    wait_for((ws.state / "cpu").exists)
    with pytest.raises(Exception, match="timed out"):
        waiter.wait(4)
    (ws.state / "go").touch()
    assert (holder.wait(), waiter.wait()) == (0, 0)


def test_waiting_behind_a_long_holder_is_no_timeout(ws):
    for n in range(4):
        add(ws, f"t{n}", "with_rocm_gpu_lock {after 2000; pass a}")
    ws.call(*on(ws, "0", "-j", 4, "--file-timeout", 5, "--retries", 0))
    attempts = [job["attempts"][0] for job in ws.report()["jobs"]]
    assert max(a["waited"] + a["seconds"] for a in attempts) > 5


def test_a_killed_holder_frees_the_device(ws):
    add(ws, "dies", "with_rocm_gpu_lock {pass a; exec kill -KILL [pid]; after 1000}" + "\n#" * 500)
    add(ws, "next")
    ws.call(*on(ws, "0", "--retries", 0), exit=1)
    assert ws.report().statuses() == {"dies": "failed", "next": "passed"}


def test_a_device_that_dies_spoils_jobs_which_then_run_elsewhere_for_free(ws):
    add(
        ws,
        "a-killer",
        "with_rocm_gpu_lock {if {$gpu == 0} {sicken; fail work} else {pass work}}" + "\n#" * 500,
    )
    for n in range(4):
        add(ws, f"t{n}")
    # A slow probe of the other device sends the first jobs to device 0.
    probe = f'[ "$ROCR_VISIBLE_DEVICES" = 0 ] || sleep 0.5; {PROBE}'
    output = ws.call(*on(ws, "0,1", "--retries", 0, "--strict", probe=probe))
    report = ws.report()
    assert set(report.statuses().values()) == {"passed"}
    assert [(a["gpu"], a["standing"]) for a in report.job("a-killer")["attempts"]] == [
        ("0", "spoiled"),
        ("1", "counts"),
    ]
    (sick,) = report["sick_gpus"]
    assert (sick["device"], sick["host"]) == ("0", report["environment"]["host"])
    assert "gdb.rocm/a-killer.exp" in [
        job and job["file"] for job in (sick["last_job"], sick["previous_job"])
    ]
    assert f"GPU 0 on {sick['host']} is sick" in output
    assert "may be the build" not in output


def test_a_test_that_wedges_every_device_takes_only_two(ws):
    add(ws, "killer", "with_rocm_gpu_lock {sicken; fail work}")
    assert "GPUs fell sick under it" in ws.call(*on(ws, "0,1,2,3"), exit=3)
    assert len(ws.report()["sick_gpus"]) == 2


def test_a_probe_that_hangs_leaves_gpu_jobs_not_run_and_blames_nobody(ws):
    add(ws, "a")
    ws.add("cpu", "pass a")
    output = ws.call(*on(ws, "0", "gdb.t", "--gpu-probe-timeout", 1, probe="sleep 300"), exit=3)
    assert ws.report().statuses() == {"a": "not-run", "cpu": "passed"}
    assert "no healthy GPU" in output
    assert "did not end within its time limit" in output
    assert "the cause is unknown: it may be the build" in output


def test_one_wrong_no_gpu_answer_is_not_cached(ws):
    for name in "abc":
        add(ws, name, """
            gdb_caching_proc have_gpu {} {catch {exec mkdir $::env(HARD_STATE)/asked}}
            if {[have_gpu]} {with_rocm_gpu_lock {pass a}} else {unsupported "no GPU"}""")  # fmt: skip
    ws.call(*on(ws, "0", "-j", 1))
    assert sorted(ws.report().statuses().values()) == ["flaky", "passed", "passed"]


def test_the_built_in_probe_builds_and_finds_no_device(ws):
    add(ws, "a")
    args = ws.run_args("gdb.rocm", "--gpus", "77", "--lock-dir", ws.root / "locks")
    ws.call(*args, env={"HCC_AMDGPU_TARGET": "gfx90a"}, exit=3)
    assert "the probe exited with status 1" in ws.report()["sick_gpus"][0]["cause"]


def test_retries_move_to_another_device(ws):
    add(ws, "picky", ONCE + """
        if {$first} {exec echo $gpu > $mark}
        with_rocm_gpu_lock {if {$gpu eq [exec cat $mark]} {fail work} else {pass work}}""")  # fmt: skip
    output = ws.call(*on(ws, "0,1"))
    first, again, other = devices(ws.report().job("picky"))
    assert first == again != other
    assert f"fails only on GPU {first}" in output


def test_the_last_retry_has_the_devices_to_itself(ws):
    add(ws, "shy", """
        exec echo >> $env(HARD_STATE)/count
        with_rocm_gpu_lock {if {[file size $env(HARD_STATE)/count] < 4} {fail work} else {
            foreach lock [lsearch -all -inline -not [glob $env(LOCKS)/*] */ports-*] {
                if {[catch {exec flock -n $lock true}]} {pass "held [file tail $lock]"} else {fail "free"}
            }
        }}""")  # fmt: skip
    assert "passes when alone" in ws.call(*on(ws, "0,1"), env={"LOCKS": str(ws.root / "locks")})
    assert ws.report().job("shy")["checks"] == {"PASS": 2}


def test_a_gpu_board_holds_the_device_for_the_whole_attempt(ws):
    (ws.suite / "boards").mkdir()
    (ws.suite / "boards/hip.exp").write_text('load_generic_config "unix"\nset_board_info isremote 0\n')
    for name in "abc":
        ws.add(name, PRELUDE + "note take; after 200; pass work; note give")
    ws.call(
        *ws.run_args(
            "gdb.t", "--gpus", "0", "--gpu-probe", "true", "--lock-dir", "locks", "--", "--target_board=hip"
        )
    )
    assert len(journal(ws)) == 6
    assert_no_overlap(ws)


def test_named_gpu_jobs_must_pass_something_on_a_gpu(ws):
    ws.add("gdb.rocm/skips", 'unsupported "require failed: allow_hip_tests (no device)"')
    ws.add("gdb.rocm/host-side", "pass a")
    ws.add("gdb.dwarf2/cpu", "pass a")
    hidden = {"ROCR_VISIBLE_DEVICES": "", "CUDA_VISIBLE_DEVICES": ""}
    assert "1 job: require failed: allow_hip_tests (no device)" in ws.run(env=hidden)
    assert "none passed a check on a GPU" in ws.run("gdb.rocm", "gdb.dwarf2", env=hidden, exit=3)
    ws.run("--gpu", "required", env=hidden, exit=3)
    assert "2 jobs: a GPU job, left out by --gpu off" in ws.run("gdb.rocm", "gdb.dwarf2", "--gpu", "off")


def test_devices_outside_the_grant_are_refused(ws):
    add(ws, "a")
    assert "--gpus names 5" in ws.call(*on(ws, "5"), env={"ROCR_VISIBLE_DEVICES": "2,3"}, exit=2)


def test_other_locks_of_the_suite_are_shared_by_the_run_and_survive_their_holder(ws):
    body = """
        set lock [lock_file_acquire $GDB_LOCK_DIR/portnum.lock]
        exec echo [clock milliseconds] >> $env(HARD_STATE)/times; after 300
        exec echo [clock milliseconds] >> $env(HARD_STATE)/times; pass a
    """
    for name in "abc":
        ws.add(name, body)
    ws.run("-j", 3)
    times = [int(word) for word in (ws.state / "times").read_text().split()]
    assert all(end - start >= 300 for start, end in itertools.islice(itertools.pairwise(times), 0, None, 2))
