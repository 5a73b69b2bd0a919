"""What a report says of tests that hang, race, repeat a name or leave a process."""

import re
import shutil
import signal
import time

import pytest
from helpers import ONCE, Workspace, wait_for

HANGS = """
clean_restart; gdb_load /bin/sleep
send_gdb "run 600\\n"
gdb_expect 60 { -re "Starting program" {} }
exec touch $env(HARD_STATE)/began
gdb_expect 600 { -re "never" {} }
"""


def test_a_file_that_hangs_until_a_signal_is_named_with_its_evidence(ws):
    ws.add("hangs", HANGS + "# makes this the longest file\n" * 100)
    ws.add("waits", "pass x")
    process = ws.start(*ws.run_args("-j", 1, "--out", "run"))
    wait_for((ws.state / "began").exists)
    # A silence is a hang only after two seconds.
    time.sleep(4)
    process.send_signal(signal.SIGTERM)
    output, _ = process.communicate()
    report = ws.report(ws.root / "run")
    assert report.job("hangs")["reason"] == "interrupted while it hung"
    assert report.job("waits")["reason"] == "interrupted"
    (evidence,) = report.job("hangs")["attempts"][0]["evidence"]
    assert evidence in output
    assert "There is no earlier green run" in (ws.root / "run/junit.xml").read_text()
    shutil.rmtree(ws.root / "run")
    text = ws.call("log", "--hang")
    assert "== Last debugger command\nrun 600\n" in text and "sleep 600" in text.split("== Processes")[1]
    assert re.search(r"hung for .* until the run was stopped", ws.call("log", "-C", 3))
    assert "1 incomplete run did not test all that was asked" in ws.call("triage")


def test_fail_fast_blames_no_job_that_it_stops(ws):
    ws.add("slow", "exec touch $env(HARD_STATE)/began; after 600000")
    ws.add("bad", "while {![file exists $env(HARD_STATE)/began]} { after 20 }; fail x")
    ws.run("-j", 2, "--retries", 0, "--fail-fast", exit=1)
    assert ws.report().job("slow")["reason"] == "stopped at the first failure (--fail-fast)"


def test_a_racy_check_is_named_in_a_job_that_fails_anyway(ws):
    ws.add("a", ONCE + 'fail "steady"; if {$first} { fail "wobbles" } else { pass "wobbles" }')
    assert "wobbles" in ws.run("-q", exit=1).split("toolchain  verdict")[1]
    assert ws.report().job("a")["racy"] == ["wobbles"]


def test_processes_that_a_test_leaves_are_named_and_dejagnus_are_not(ws):
    ws.add("orphan", "exec setsid tail -f /dev/null &; pass x")
    ws.add(
        "tidy", 'clean_restart; gdb_load /bin/sleep; gdb_test "starti 100" "stopped.*"; remote_exec host true'
    )
    # For a pipeline, DejaGnu leaves a shell and its sleep.
    ws.add("piped", "spawn true; close_wait_program $spawn_id [list [exp_pid] [exp_pid]]; pass x")
    (notice,) = (line for line in ws.run().splitlines() if "left running" in line)
    assert notice.endswith('by gdb.t/orphan.exp ("tail").')


@pytest.mark.parametrize("library", ["bundled", "GDB's"])
def test_duplicate_names_and_paths_are_noted_and_counted_as_gdb_does(tmp_path, request, library):
    if library == "bundled":
        ws = Workspace(tmp_path)
    else:
        source = request.getfixturevalue("gdb_suite")
        for name in ("config.guess", "config.sub"):
            shutil.copy(source.parents[1] / name, tmp_path)
        ws = Workspace(tmp_path, tmp_path / "gdb/testsuite", source)
    ws.add("a", "foreach n {1 2 3} { foreach m [split abcdefghijklmnopqrstuvwxyz {}] { pass $m } }")
    ws.add("b", 'pass "in $srcdir"; pass "at [standard_output_file x]"; pass "fine"')
    output = ws.run()
    assert 'duplicate names in gdb.t/a.exp ("a", "b" and 24 more).' in output
    assert re.search(r'a path in their name in gdb.t/b.exp \("at <attempt>/.*", "in <suite>"\)', output)
    counts = ["# of paths in test names\t2\n", "# of duplicate test names\t26\n"]
    assert (ws.latest / "gcc/gdb.sum").read_text().endswith("".join(counts))
    if library != "bundled":
        own = "".join(path.read_text() for path in ws.latest.glob("gcc/unix/gdb.t/*/1/gdb.sum"))
        assert all(count in own for count in counts)
    ws.call("diff", "latest", ws.latest / "gcc/gdb.sum")
