"""`run --slurm` on a real Slurm of two nodes, with one CPU each."""

import signal

import pytest
from helpers import ONCE, script, wait_for
from slurm_rig import NoNamespace, Slurm

pytestmark = pytest.mark.xdist_group("slurm")

# Says which node it is on, and waits until the test lets it go.
WAIT = """
close [open $env(HARD_STATE)/at.$env(SLURMD_NODENAME) a]
while {![file exists $env(HARD_STATE)/go]} { after 50 }
"""
GATED = f'if {{[info exists env(SLURMD_NODENAME)]}} {{ {WAIT} }}\npass "through"\n'
# A node has one worker, so it has a result by then, however the jobs were split and ordered.
GATED_AFTER_ONE_JOB = f"""
if {{[info exists env(SLURMD_NODENAME)]}} {{
    if {{[file exists $env(HARD_STATE)/began.$env(SLURMD_NODENAME)]}} {{ {WAIT} }}
    close [open $env(HARD_STATE)/began.$env(SLURMD_NODENAME) a]
}}
"""
PARTITION = ("--slurm-partition", "work")


@pytest.fixture(scope="module")
def cluster():
    slurm = Slurm()
    try:
        slurm.start()
        yield slurm
    except NoNamespace as reason:
        pytest.skip(f"Slurm needs namespaces of its own, and none can be made here: {reason}")
    finally:
        slurm.close()


@pytest.fixture
def slurm(cluster, ws):
    cluster.revive()
    connect(ws, cluster)
    yield cluster
    ws.close()
    if left := cluster.queue():
        cluster.ask("scancel", *left)


def connect(ws, slurm):
    ws.env = {name: value for name, value in ws.env.items() if not name.startswith("SBATCH_")}
    ws.env |= {"SLURM_CONF": slurm.env["SLURM_CONF"], "PATH": f"{slurm.root}/bin:{ws.env['PATH']}"}


def start(ws, shards, *flags, **options):
    return ws.start(*ws.run_args("--slurm", shards, *PARTITION, *flags, **options))


def finish(process, exit):
    output, _ = process.communicate(timeout=240)
    assert process.returncode == exit, output
    return output


def nodes_at_gate(ws, count=1):
    wait_for(lambda: len(list(ws.state.glob("at.*"))) >= count, seconds=120)
    return sorted(path.suffix[1:] for path in ws.state.glob("at.*"))


def open_gate(ws):
    (ws.state / "go").touch()


def starts(ws, index):
    return len((ws.latest / f"shards/{index}.starts").read_text().splitlines())


def test_a_node_that_dies_mid_run_changes_no_status(slurm, ws):
    bodies = {
        "bad": 'pass "one"; fail "two"',
        "error": "expr {1 / 0}",
        "good": 'clean_restart; gdb_test "print 1" " = 1"',
        "known": 'fail "known"',
        "skips": 'unsupported "no device"',
        "wobbly": ONCE + 'if {$first} { fail "wobbly" } else { pass "wobbly" }',
    }
    for name, body in bodies.items():
        ws.add(name, GATED_AFTER_ONE_JOB + body)
    flags = ("--xfail", ws.xfail({"file": "gdb.t/known.exp"}), "--retries", 1)
    ws.run(*flags, toolchain="gcc,llvm", exit=1)
    local = ws.report()
    for mark in ws.state.iterdir():
        mark.unlink()

    process = start(ws, 2, *flags, toolchain="gcc,llvm")
    victim = nodes_at_gate(ws)[0]
    slurm.power_off(victim)
    open_gate(ws)
    output = finish(process, exit=1)

    report = ws.report()
    assert report["run"] != local["run"]
    for toolchain in ("gcc", "llvm"):
        assert report.statuses(toolchain) == local.statuses(toolchain)
    assert len(set(report.statuses().values())) == 5
    assert report["toolchains"] == local["toolchains"]
    assert sorted(starts(ws, index) for index in (1, 2)) == [1, 2]
    # What the dead node had finished was kept, and nothing ran twice.
    assert [len(job["attempts"]) for job in report["jobs"]] == [len(job["attempts"]) for job in local["jobs"]]
    assert {attempt["host"] for job in report["jobs"] for attempt in job["attempts"]} == {"n1", "n2"}
    assert "submitted 2 shards as Slurm job" in output and "gdb.t/good.exp [llvm]" in output
    assert "FAIL: gdb.t/bad.exp: two" in (ws.latest / "llvm/gdb.log").read_text()
    assert ws.json("report", "latest", exit=1) == report


def test_a_cancelled_task_is_submitted_again(slurm, ws):
    ws.add("gated", GATED)
    process = start(ws, 5, "--slurm-time", 7, "--slurm-account", "lab", "--slurm-option=--comment=mine")
    nodes_at_gate(ws)
    assert slurm.queue("%P %l %a %k %K") == ["work 7:00 lab mine 1"]
    slurm.ask("scancel", *slurm.queue())
    wait_for(lambda: starts(ws, 1) == 2)
    open_gate(ws)
    assert "The task of shard 1/1 ended early, and was submitted again" in finish(process, exit=0)
    assert ws.report().statuses() == {"gated": "passed"}


def test_a_shard_that_cannot_run_is_given_up_with_the_cause(slurm, ws):
    ws.add("good", 'pass "one"')
    debugger = script(
        ws.root / "gdb", '[ -z "$SLURM_JOB_ID" ] || { echo no library; exit 1; }; exec gdb "$@"'
    )
    output = finish(start(ws, 1, "--gdb", debugger, "--slurm-retries", 1), exit=3)
    assert "INCOMPLETE: 1 job not run: shard 1/1: given up after 2 starts on Slurm" in output
    assert "does not start: it exited with status 1: no library" in output
    assert starts(ws, 1) == 2


def test_requeues_count_against_the_same_bound(slurm, ws):
    ws.add("gated", GATED)
    process = start(ws, 1, "--slurm-retries", 0)
    nodes_at_gate(ws)
    (task,) = slurm.queue()
    slurm.ask("scontrol", "requeue", task)
    wait_for(lambda: slurm.queue("%T") == ["PENDING"], pause=0.3)
    open_gate(ws)
    slurm.ask("scontrol", "update", f"job={task}", "StartTime=now")
    assert "given up after" in finish(process, exit=3)


def test_ctrl_c_cancels_only_this_run_and_it_can_be_resumed(slurm, ws):
    for name in "abc":
        ws.add(name, GATED)
    (other,) = slurm.ask("sbatch", "--parsable", "--hold", "-pwork", "--job-name=dejaroc", "--wrap=true")
    # Filters that the user keeps for their own use must not hide the run's tasks.
    ws.env |= {"SQUEUE_PARTITION": "none", "SCANCEL_PARTITION": "none", "DEJAROC_SLURM": "9"}
    process = start(ws, 3)
    assert nodes_at_gate(ws, 2) == ["n1", "n2"]
    process.send_signal(signal.SIGINT)
    assert "shard 3/3: interrupted" in finish(process, exit=3)
    assert slurm.queue() == [other]

    open_gate(ws)
    ws.call("run", "--resume", "latest")
    assert set(ws.report().statuses().values()) == {"passed"}
    assert ws.json("report", "latest") == ws.report()


def test_after_a_lost_login_resume_picks_up_the_running_tasks(slurm, ws, tmp_path):
    for name in "ab":
        ws.add(name, GATED)
    directory = tmp_path / "it's 100%j done"
    hang_up = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    process = ws.start(*ws.run_args("--slurm", 2, *PARTITION, "--out", directory), **hang_up)
    nodes_at_gate(ws, 2)
    assert "another dejaroc is running" in ws.call("run", "--resume", directory, exit=2)
    process.send_signal(signal.SIGHUP)
    finish(process, exit=-signal.SIGHUP)
    assert slurm.queue("%T") == ["RUNNING", "RUNNING"]
    ws.call("report", directory, exit=3)

    resumed = ws.start("run", "--resume", "latest")
    assert any("runs on" in line for line in iter(resumed.stdout.readline, ""))
    open_gate(ws)
    assert "submitted" not in finish(resumed, exit=0)
    assert [len(job["attempts"]) for job in ws.report(directory)["jobs"]] == [1, 1]
    assert "PASS (shard 1/2 only)" in (directory / "shards/1.log").read_text()


def test_a_run_outlasts_a_restart_of_the_controller(slurm, ws):
    ws.add("gated", GATED)
    process = start(ws, 1)
    nodes_at_gate(ws)
    slurm.ask("scontrol", "shutdown", "slurmctld")
    assert any("may be running all the same" in line for line in iter(process.stdout.readline, ""))
    slurm.power_off("head")
    slurm.power_on("head")
    open_gate(ws)
    finish(process, exit=0)
    assert starts(ws, 1) == 1


def test_fail_fast_cancels_the_other_shards(slurm, ws):
    ws.add("bad", 'fail "one"')
    ws.add("gated", GATED)
    finish(start(ws, 2, "--fail-fast", "--retries", 0), exit=1)
    assert ws.report().statuses() == {"bad": "failed", "gated": "not-run"}
    assert slurm.queue() == []


def test_the_deadline_ends_a_run_that_never_got_a_node(slurm, ws):
    ws.add("good", 'pass "one"')
    output = finish(start(ws, 1, "--slurm-option=--hold", "--deadline", 3), exit=3)
    assert "1 job not run: shard 1/1: past the deadline" in output
    assert slurm.queue() == []


def test_gpus_and_the_baseline_are_those_of_the_nodes(slurm, ws):
    listing = "0, GPU-$(hostname), Stand-in, 9.0, 1"
    script(ws.root / "bin/nvidia-smi", f'[ -z "$SLURM_JOB_ID" ] || echo "{listing}"')
    ws.env["PATH"] = f"{ws.root}/bin:{ws.env['PATH']}"
    ws.add("good", 'pass "one"')
    flags = ("--gdb", "gdb", "--gpu-probe", "true", "--lock-dir", "locks", "--retries", 0)
    test = ws.add(
        "gdb.rocm/kernel",
        'load_lib rocm.exp; pass "on the host"; with_rocm_gpu_lock {unsupported "no device"}',
    )
    assert "GPU jobs were required" in finish(start(ws, 1, *flags), exit=3)

    test.write_text(
        'load_lib rocm.exp; with_rocm_gpu_lock { pass "kernel"; fail $env(CUDA_VISIBLE_DEVICES) }'
    )
    finish(start(ws, 1, *flags, "--slurm-gpus", 1, "--label=branch=main", "--slurm-option=-wn2"), exit=1)
    first = ws.report()
    assert [(gpu["host"], gpu["target"]) for gpu in first["environment"]["gpus"]] == [("n2", "sm_90")]
    assert first.job("kernel")["failures"][0]["check"] == "GPU-n2"

    new = ("--baseline", "branch=main", "--fail-on", "new", "--slurm-option=-wn2")
    finish(start(ws, 1, *flags, "--slurm-gpus", 1, *new), exit=0)
    assert ws.json("report", "latest")["baseline"] == first["run"]


def test_resume_runs_what_a_sick_gpu_left(slurm, ws):
    ws.add("gdb.rocm/kernel", 'load_lib rocm.exp; with_rocm_gpu_lock { pass "kernel" }')
    flags = ("--gpus", 0, "--gpu-probe", f"test -e {ws.state}/healthy", "--lock-dir", "locks")
    output = finish(start(ws, 1, *flags, "--slurm-gpus", 1), exit=3)
    assert "shard 1/1: no healthy GPU" in output and "is sick and was taken out of use" in output
    (ws.state / "healthy").touch()
    ws.call("run", "--resume", "latest")
    assert ws.report().statuses() == {"kernel": "passed"}


@pytest.mark.parametrize(
    "flags, said, cure",
    [
        ([], "No partition specified", "give --slurm-partition NAME"),
        (["--slurm-partition=none"], "invalid partition specified: none", "give --slurm-partition NAME"),
        ([*PARTITION, "--slurm-option=--gres=fpga"], "Invalid generic resource", "--slurm-gpus"),
        ([*PARTITION, "--slurm-time=soon"], "Invalid --time", "give --slurm-time as"),
        ([*PARTITION, "--slurm-gpus=4"], "node configuration is not available", "--slurm-gpus"),
        ([*PARTITION, "--slurm=9"], "Invalid job array", "fewer shards"),
    ],
)
def test_a_refusal_is_passed_on_with_the_flag_to_use(slurm, ws, flags, said, cure):
    for number in range(9):
        ws.add(f"t{number}", 'pass "one"')
    output = ws.run("--slurm", 2, *flags, "--out", "out", exit=2)
    assert said in output and cure in output
    assert list((ws.root / "out").iterdir()) == []
    assert slurm.queue() == []


@pytest.mark.parametrize("flag", ["--slurm-time", "-j"])
def test_a_job_that_slurm_takes_but_would_never_start_is_cancelled(slurm, ws, flag):
    ws.add("good", 'pass "one"')
    assert "can never start in the partition work" in finish(start(ws, 1, flag, 61), exit=2)
    assert slurm.queue() == []
    ws.call("run", "--resume", "latest", flag, 1)


def test_a_run_and_its_repro_behind_srun(slurm, ws):
    ws.add("a", 'clean_restart; gdb_test "print 6" " = 6"; gdb_test "shell hostname" "elsewhere"')
    assert "got       n2" in ws.run("--launcher", "srun -pwork -wn2", "--retries", 0, exit=1)
    (ws.root / "typed").write_text("print $1 * 7\nshell hostname\n")
    with open(ws.root / "typed") as typed:
        output = ws.call("repro", "--launcher", "srun -pwork -wn1 --pty", "--debug", stdin=typed, exit=1)
    session = output.split("Replaying")[1]
    assert "$2 = 42" in session and "n1" in session.split()
    wait_for(lambda: slurm.queue() == [], pause=0.3)


def test_without_slurm_the_missing_command_is_named(ws):
    ws.add("good", 'pass "one"')
    assert "there is no sbatch on PATH" in ws.run("--slurm", 2, env={"PATH": str(ws.root)}, exit=2)


def test_failures_on_the_nodes_get_their_last_good_reply(slurm, ws):
    ws.add("count", 'gdb_start; gdb_test "print 8" " = 8"')
    finish(start(ws, 1), exit=0)
    ws.add("count", 'gdb_start; gdb_test "print 8" " = 4"')
    output = finish(start(ws, 1, "--retries", 0, "--baseline", "previous", "--events", "events"), exit=1)
    assert ": the test files changed." in output
    assert "last good $1 = 8" in output
    assert "last good $1 = 8" in (ws.root / "events").read_text()
