"""What an attempt leaves behind: no process, even if its supervisor is killed, and cores with their holes."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from helpers import is_alive, wait_for

# The child leaves the session, the environment and its parent behind.
DETACHES = """
set stray [exec sh -c {env -i setsid sleep 200 </dev/null >/dev/null 2>&1 & echo $!}]
exec sh -c "echo [pid] $stray >$env(HARD_STATE)/part; mv $env(HARD_STATE)/part $env(HARD_STATE)/NAME"
while {![file exists $env(HARD_STATE)/go]} { after 20 }
pass "x"
"""


def add_detaching(ws, name):
    ws.add(name, DETACHES.replace("NAME", name))


def supervisor_and_stray(ws, name):
    wait_for((ws.state / name).exists)
    runtest, stray = map(int, (ws.state / name).read_text().split())
    return int(Path(f"/proc/{runtest}/stat").read_text().rsplit(")", 1)[1].split()[1]), stray


def test_a_killed_supervisor_s_processes_end_and_no_others(ws):
    add_detaching(ws, "a")
    add_detaching(ws, "b")
    process = ws.start(*ws.run_args("gdb.t", "-j", 2, "--retries", 0))
    supervisor, stray = supervisor_and_stray(ws, "a")
    _, neighbour = supervisor_and_stray(ws, "b")
    os.kill(supervisor, signal.SIGKILL)
    wait_for(lambda: not is_alive(stray))
    assert is_alive(neighbour)
    (ws.state / "go").touch()
    output, _ = process.communicate()
    assert "runtest was ended because its supervisor was killed by signal 9" in output
    assert ws.report().statuses() == {"a": "failed", "b": "passed"}


def test_the_next_run_ends_what_a_run_left_that_was_killed_with_its_supervisor(ws):
    add_detaching(ws, "a")
    add_detaching(ws, "b")
    ws.add("c", 'pass "x"')
    killed = ws.start(*ws.run_args("gdb.t/a.exp"))
    ws.start(*ws.run_args("gdb.t/b.exp"))
    supervisor, stray = supervisor_and_stray(ws, "a")
    _, neighbour = supervisor_and_stray(ws, "b")
    os.kill(supervisor, signal.SIGSTOP)
    killed.kill()
    killed.wait()
    os.kill(supervisor, signal.SIGKILL)
    ws.run("gdb.t/c.exp")
    assert not is_alive(stray) and is_alive(neighbour)


def test_a_stopped_supervisor_does_not_hold_up_the_end(ws):
    add_detaching(ws, "a")
    process = ws.start(*ws.run_args("gdb.t"))
    supervisor, stray = supervisor_and_stray(ws, "a")
    os.kill(supervisor, signal.SIGSTOP)
    process.terminate()
    process.communicate(timeout=60)
    assert not is_alive(stray)


def test_a_core_keeps_its_holes_across_file_systems(ws):
    if os.stat("/dev/shm").st_dev == ws.root.stat().st_dev:
        pytest.skip("no second file system")
    make = "head -c 5000 /dev/urandom >$0; truncate -s 9M $0; echo middle >>$0; head -c 3M /dev/zero >>$0"
    make += "; echo end >>$0; truncate -s 20000001 $0; cp $0 $HARD_STATE/core"
    ws.add("a", f'exec sh -c {{{make}}} [standard_output_file core.1]; fail "x"')
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        ws.run("gdb.t", "--retries", 0, "--shard", "1/1", "--scratch", other, "--out", "shard", exit=1)
        ws.call("merge", "shard", "--out", Path(other, "merged"), exit=1)
        for directory in (ws.root / "shard", Path(other, "merged")):
            (core,) = directory.rglob("core.1")
            assert core.stat().st_blocks * 512 < 1_000_000
            subprocess.run(["cmp", core, ws.state / "core"], check=True)
