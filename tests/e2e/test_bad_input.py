"""Each mistake gives one message that names the cause, exit code 2, and loses nothing."""

import os
import resource
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from helpers import Workspace, script
from sums import write_sum


@pytest.fixture(autouse=True)
def one_test(ws):
    ws.add("simple", "pass a")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["gdb.t/simpel.exp"], "did you mean gdb.t/simple.exp?"),
        (["gdb.t/simple.exp", "gdb.nothing/*"], '"gdb.nothing/*" names no test file'),
        (["lib/gdb.exp"], "names no test file"),
        (["--gdb", "/no/gdb"], "the debugger /no/gdb is missing"),
        (["--gdb", "/bin/false"], "does not start: it exited with status 1"),
        (["--testsuite", "/tmp"], "it has no lib/gdb.exp"),
        (["--rocm", "/no/rocm"], "--rocm /no/rocm is not a directory"),
        (["--toolchain", "icc"], 'unknown toolchain "icc"'),
        (
            ["--toolchain", "mine=no-cc"],
            "the C compiler no-cc of the toolchain mine is not on PATH; install it",
        ),
        (["--toolchain", "../up=gcc"], "with a plain NAME"),
        (["--xfail", "absent.json"], "cannot read absent.json: No such file"),
        (["--out", "/proc/run"], "cannot create the directory /proc/run"),
        (["--retries", "-1"], "is not a number from 0 up"),
        (["--label", "oops"], "--label takes KEY=VALUE"),
        (["--fail-on", "new"], "needs --baseline"),
        (["--baseline", "nothing"], 'there is no run "nothing"'),
        (["--launcher", "'open"], "quote is not closed"),
        (["--no-such-flag"], "--no-such-flag"),
    ],
)
def test_a_mistake_is_named(ws, args, message):
    assert message in ws.run(*args, exit=2)
    assert not (ws.root / ".dejaroc/runs").exists()


def test_a_missing_runtest_names_the_package(ws):
    assert "install DejaGnu" in ws.run("--gdb", shutil.which("gdb"), env={"PATH": "/nowhere"}, exit=2)


def test_an_unknown_board_is_a_set_up_error(ws):
    assert 'DejaGnu knows no board "unxi"' in ws.run("--", "--target_board=unxi", exit=2)
    ws.call("report", exit=3)


def test_a_malformed_xfail_file_is_located(ws):
    (ws.root / "list.json").write_text('{"format": 1,\n "expected": [{"file": "a"},]}')
    assert "list.json is not valid JSON: parse error at line 2" in ws.run("--xfail", "list.json", exit=2)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE customers (name)", "the database of another program"),
        ("PRAGMA application_id = 1684697699; PRAGMA user_version = 99", "use a newer dejaroc"),
        (None, "file is not a database"),
    ],
)
def test_a_database_that_is_not_ours_is_left_alone(ws, sql, message):
    path = ws.root / "other.db"
    if sql:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(sql)
    else:
        path.write_text("notes that someone needs\n" * 50)
    before = path.read_bytes()
    assert message in ws.run("--db", path, exit=2)
    assert path.read_bytes() == before


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_a_database_that_is_no_regular_file_is_refused(ws, make):
    make(ws.root / "db")
    for command in (ws.run_args(), ["report"], ["xfail", "add", "gdb.t/a.exp", "--reason", "r"]):
        assert "it is not a regular file" in ws.call(*command, "--db", "db", exit=2)


def test_a_used_out_directory_is_left_alone(ws):
    ws.run("--out", "out")
    before = (ws.root / "out/attempts.jsonl").read_bytes()
    assert "already holds a run" in ws.run("--out", "out", exit=2)
    assert (ws.root / "out/attempts.jsonl").read_bytes() == before
    assert "is not empty" in ws.run("--out", ws.suite, exit=2)


def test_a_damaged_or_newer_run_directory_is_no_pass(ws):
    ws.run("--out", "out")
    (ws.root / "out/attempts.jsonl").write_text("garbage\n")
    assert "line 1 of out/attempts.jsonl is not valid JSON" in ws.call("report", "out", exit=2)
    (ws.root / "out/run.json").write_text('{"format": 2}')
    assert "use a newer dejaroc" in ws.call("report", "out", exit=2)


def limit_files():
    """Refuses writes past 200 kB, as a full disk would."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))


def test_a_database_that_cannot_grow_says_so_and_keeps_its_runs(ws):
    ws.run()
    large = write_sum(ws, "large.sum", {f"f{n}": [f"PASS: {n**40:x}"] for n in range(5000)})
    assert "make room on its disk" in ws.call("import", large, preexec_fn=limit_files, exit=2)
    assert ws.json("report", "latest") == ws.report()


def test_a_disk_that_fills_is_no_pass_and_the_run_can_be_resumed(ws):
    for n in range(4):
        ws.add(f"many{n}", 'for {set i 0} {$i < 600} {incr i} {pass "$i [string repeat x 100]"}')
    output = ws.run("--out", "out", preexec_fn=limit_files, exit=2)
    assert "cannot write out/attempts.jsonl: File too large" in output
    assert "passed" in {job["status"] for job in ws.json("report", "out", exit=3)["jobs"]}
    assert "PASS: 2401 checks passed" in ws.call("run", "--resume", "out")


def test_odd_characters_in_paths(tmp_path):
    odd = tmp_path / "a b [c] $d 'e' \"f\" {é;"
    odd.mkdir()
    precious = tmp_path / "a"
    precious.mkdir()
    ws = Workspace(odd)
    ws.add("odd", """
        standard_testfile
        if {[prepare_for_testing "failed to prepare" $testfile $srcfile]} return
        gdb_test "info line main" "Line 1 of.*" "main is in $srcdir"
    """).with_suffix(".c").write_text("int main(void) { return 0; }\n")  # fmt: skip
    script(odd / "bin/my-cc", 'exec gcc "$@"')
    debugger = script(odd / "bin/my gdb", 'exec gdb "$@"')
    ws.run("--gdb", debugger, "--out", odd / "out", toolchain=f"mine={odd}/bin/my-cc")
    assert "PASS: gdb.t/odd.exp: main is in <suite>\n" in (odd / "out/mine/gdb.sum").read_text()
    assert precious.exists()
