"""Signals, deadlines, kill -9 and resuming: what finished is kept, and no process is left."""

import shutil
import signal
import subprocess

import pytest
from helpers import is_alive, script, wait_for

# Starts a debugger and a detached child, says so, and waits until it is let go.
BLOCKER = """
if {![file exists $env(HARD_STATE)/go]} {
    clean_restart
    set child [exec setsid sleep 300 &]
    exec echo [pid] [exp_pid -i $gdb_spawn_id] $child > $env(HARD_STATE)/pids.part
    file rename $env(HARD_STATE)/pids.part $env(HARD_STATE)/pids
    pass "started"
    while {1} {after 100}
}
pass "done"
"""


def start_blocked(ws, *args):
    """Starts a run whose first job has finished and whose second never will."""
    ws.add("a", "exec echo ran >> $env(HARD_STATE)/a; pass a\n" + "# makes this the longest file\n" * 100)
    ws.add("b", BLOCKER)
    ws.add("c", "pass c")
    process = ws.start(*ws.run_args("-j", 1, *args))
    wait_for((ws.state / "pids").exists)
    return process, [int(pid) for pid in (ws.state / "pids").read_text().split()]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_a_report_and_spares_other_processes(ws, stop):
    bystander = subprocess.Popen(["sleep", "300"])
    ws.started.append(bystander)
    process, pids = start_blocked(ws)
    process.send_signal(stop)
    output, _ = process.communicate()
    assert process.returncode == 3
    assert output.splitlines()[-1].startswith(
        "INCOMPLETE: 1 job not run: interrupted; 1 job not run: interrupted while"
    )
    assert ws.report().statuses() == {"a": "passed", "b": "not-run", "c": "not-run"}
    assert not any(map(is_alive, pids))
    assert bystander.poll() is None


def test_a_killed_run_can_be_read_moved_and_resumed(ws):
    process, pids = start_blocked(ws)
    assert "another dejaroc is running" in ws.call("run", "--resume", "latest", exit=2)
    wait_for((ws.latest / "attempts.jsonl").read_text)
    process.kill()
    wait_for(lambda: not any(map(is_alive, pids)))
    with open(ws.latest / "attempts.jsonl", "a") as attempts:
        attempts.write('{"job":{"file":"gdb.t/c.e')
    assert [job["status"] for job in ws.json("report", exit=3)["jobs"]] == ["passed", "not-run", "not-run"]

    moved = shutil.move(ws.latest, ws.root / "moved")
    (ws.state / "go").touch()
    assert "leave out --retries" in ws.call("run", "--resume", moved, "--retries", 1, exit=2)
    ws.call("run", "--resume", moved)
    assert set(ws.report(moved).statuses().values()) == {"passed"}
    assert (ws.state / "a").read_text() == "ran\n"
    assert ws.json("report", "latest")["verdict"] == "pass"
    assert list((ws.root / "tmp").iterdir()) == []


def test_no_tool_leaves_its_temporary_files(ws):
    compiler = script(ws.root / "cc", '[ "$1" = --version ] || mktemp >/dev/null; exec gcc "$@"')
    ws.add("a", "exec $CC_FOR_TARGET -dumpversion; pass a")
    ws.run(toolchain=f"mine={compiler}")
    ws.call("doctor", "--gpu", "off", "--toolchain", f"mine={compiler}")
    assert list((ws.root / "tmp").iterdir()) == []


def test_resuming_under_another_debugger_is_refused(ws):
    debugger = script(ws.root / "gdb", 'exec gdb "$@"')
    process, _ = start_blocked(ws, "--gdb", debugger)
    process.terminate()
    process.wait()
    script(debugger, '# rebuilt\nexec gdb "$@"')
    assert "has changed since run" in ws.call("run", "--resume", "latest", exit=2)


def test_the_deadline_leaves_the_rest_not_run(ws):
    ws.add("forever", "while {1} {after 100}")
    assert "1 job not run: past the deadline" in ws.run("--deadline", 3, exit=3)
    assert "past the deadline" in (ws.latest / "junit.xml").read_text()


def test_runs_share_a_database(ws):
    ws.add("a", "pass a")
    processes = [ws.start(*ws.run_args("--out", f"run{n}")) for n in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    for n in range(4):
        run = ws.report(ws.root / f"run{n}")["run"]
        shutil.rmtree(ws.root / f"run{n}")
        assert ws.json("report", run)["toolchains"]["gcc"]["checks"] == {"PASS": 1}


DEADLOCK = r"""
#include <pthread.h>
#include <unistd.h>
pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t both;
void* right_then_left(void* unused) {
  pthread_mutex_lock(&right); pthread_barrier_wait(&both); pthread_mutex_lock(&left); return unused;
}
void left_then_right(void) { pthread_mutex_lock(&left); pthread_barrier_wait(&both); pthread_mutex_lock(&right); }
int main(void) {
  pthread_t other;
  pthread_barrier_init(&both, 0, 2);
  pthread_create(&other, 0, right_then_left, 0);
  left_then_right();
}
"""


def test_a_real_deadlock_leaves_the_stacks_of_both_threads(ws):
    (ws.root / "deadlock.c").write_text(DEADLOCK)
    subprocess.run(["gcc", "-g", "-pthread", "deadlock.c", "-o", "deadlock"], cwd=ws.root, check=True)
    ws.add("stuck", f'clean_restart; gdb_load {ws.root}/deadlock; gdb_test "run" "exited normally"')
    output = ws.run("--file-timeout", 8, "--timeout", 100, "--retries", 0, exit=1)
    (path,) = ws.report().job("stuck")["attempts"][0]["evidence"]
    assert path in output
    evidence = (ws.latest / path).read_text(errors="replace")
    assert "== Last debugger command\nrun\n" in evidence
    assert f"{ws.root}/deadlock" in evidence.split("== Processes")[1].split("==")[0]
    assert "in right_then_left" in evidence and "in left_then_right" in evidence
    assert "== Kernel log" in evidence


def test_cores_are_attached_to_a_failing_job(ws):
    ws.add("dump", """
        clean_restart; gdb_load /bin/sleep
        gdb_test "starti 100" "stopped.*"
        gdb_test "gcore core.1" "Saved corefile.*"
        exec touch [standard_output_file gpucore.7] [standard_output_file core.c]
        fail "after the dump"
    """)  # fmt: skip
    ws.run("--retries", 0, exit=1)
    evidence = ws.report().job("dump")["attempts"][0]["evidence"]
    assert sorted(path.split("/1/")[1] for path in evidence) == ["core.1", "outputs/gpucore.7"]
