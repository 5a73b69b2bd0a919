"""No database, history file or server can hide or change a verdict, or hold a run past its deadline."""

import contextlib
import os
import signal
import socket
import sqlite3
import threading
import time

import pytest
from helpers import wait_for


@contextlib.contextmanager
def busy_database(ws):
    with contextlib.closing(sqlite3.connect(ws.root / ".dejaroc/db.sqlite")) as database:
        database.execute("begin immediate")
        yield


@pytest.fixture
def endless_server():
    """Begins each answer, and then sends a byte now and then."""

    def answer():
        with contextlib.suppress(OSError), listener.accept()[0] as client:
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
            while True:
                client.sendall(b" ")
                time.sleep(0.1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def until_verdict(process):
    return next(line for line in process.stdout if line.startswith(("PASS", "FAIL", "INCOMPLETE")))


def test_the_verdict_comes_while_the_database_is_busy_and_a_signal_ends_the_wait(ws):
    ws.add("a", "pass a")
    ws.run("gdb.t")
    with busy_database(ws):
        process = ws.start(*ws.run_args("gdb.t", "--out", "out", "--history", "h.json", "--quiet"))
        assert until_verdict(process).startswith("PASS: 1 check")
        assert ws.report(ws.root / "out")["verdict"] == "pass" and process.poll() is None
        process.send_signal(signal.SIGTERM)
        assert "database is locked. The verdict stands, and `dejaroc import out" in process.stdout.read()
    assert process.wait() == 0 and "a.exp" in (ws.root / "h.json").read_text()
    ws.call("import", "out")
    assert ws.report(ws.root / "out")["run"] in ws.call("history", "a.exp", "--format", "json")


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_database_that_is_busy_from_the_start_does_not_hold_up_a_run_with_a_list(ws, journal):
    ws.add("a", "pass a; fail b")
    ws.run("gdb.t", "--retries", 0, exit=1)
    known = ws.xfail({"file": "gdb.t/a.exp"})
    with contextlib.closing(sqlite3.connect(ws.root / ".dejaroc/db.sqlite")) as database:
        database.executescript(f"PRAGMA journal_mode = {journal}; BEGIN EXCLUSIVE")
        process = ws.start(*ws.run_args("gdb.t", "--xfail", known, "--quiet"))
        assert until_verdict(process).startswith("PASS")
    assert process.wait() == 0
    assert ws.report()["run"] in ws.call("history", "a.exp", "--format", "json")


def test_a_run_needs_no_place_for_its_database(ws):
    ws.add("a", "pass a; fail b")
    (ws.root / "plain").touch()
    output = ws.run("gdb.t", "--db", "plain/db", "--reuse", "--xfail", ws.xfail({"file": "gdb.t/a.exp"}))
    assert "warning: cannot store the run" in output


def test_a_database_that_breaks_during_the_run_changes_no_verdict(ws):
    database = ws.root / "team.db"
    ws.add("a", f"exec sh -c {{rm {database}*; mkdir {database}}}; fail a")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(ws.root / "summary")}
    output = ws.run("gdb.t", "--retries", "0", "--db", database, "--history", "h.json", env=env, exit=1)
    assert output.index("FAIL: 1 job") < output.index("warning: cannot store the run")
    assert "FAIL" in (ws.root / "summary").read_text() and (ws.root / "h.json").exists()


def test_a_history_file_that_cannot_be_written_leaves_a_pass(ws):
    ws.add("a", "pass a")
    (ws.root / "plain").touch()
    assert "warning: the history file was not updated" in ws.run("gdb.t", "--history", "plain/h.json")


def test_the_deadline_ends_the_wait_for_a_baseline(ws, endless_server):
    ws.add("a", "pass a")
    baseline = f"{endless_server}/runs/branch=main"
    assert "cannot fetch" in ws.run("gdb.t", "--deadline", "2", "--baseline", baseline, exit=2)


def test_a_signal_ends_an_upload_and_the_verdict_stands(ws, endless_server):
    ws.add("a", "pass a")
    arguments = ws.run_args("gdb.t", "--quiet", "--upload", endless_server)
    process = ws.start(*arguments, env={"DEJAROC_TOKEN": "t" * 32})
    assert until_verdict(process).startswith("PASS: 1 check")
    process.send_signal(signal.SIGINT)
    assert "cannot upload" in process.stdout.read() and process.wait() == 0


def test_a_signal_ends_the_wait_for_a_reader_of_the_output(ws):
    ws.add("a", "for {set i 0} {$i < 3000} {incr i} {fail check$i}")
    process = ws.start(*ws.run_args("gdb.t", "--retries", "0", "--format", "json", "--out", "out"))
    wait_for((ws.root / "out/report.json").exists)
    process.terminate()
    assert process.wait(60) == 2
    assert "FAIL: 1 job" in ws.call("report", "latest", exit=1)


def test_the_deadline_ends_a_process_that_is_stuck_anywhere(ws):
    ws.add("a", "pass a")
    os.mkfifo(ws.root / "list.json")
    assert "past --deadline" in ws.run("gdb.t", "--deadline", "1", "--xfail", "list.json", exit=3)
