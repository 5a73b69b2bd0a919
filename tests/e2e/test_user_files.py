"""The files that a user names, and standard output: every command writes them in the same way."""

import json
import os
import stat
import subprocess

import pytest
from helpers import BIN

as_root = pytest.mark.skipif(os.getuid() != 0, reason="needs root, to give files to another user")
NOBODY = 65534


@pytest.fixture
def red(ws):
    ws.add("a", "pass a; fail b")
    ws.run("gdb.t", "--retries", "0", exit=1)
    return ws


def writers(ws):
    """Each way to name an output: its command, and a word of what it writes."""
    amd = ("test_rocgdb", "--testsuite-dir", ws.suite, "--rocgdb-bin", "/usr/bin/gdb", "--toolchain", "gnu")
    amd += ("--tests", "gdb.t", "--max-failed-retries", "0")
    return {
        "export": (("xfail", "export", "--xfail", ws.xfail({"file": "gdb.t/a.exp"}), "-o"), "a.exp"),
        "script": (("repro", "latest", "a.exp", "--script"), "a.exp"),
        "history": (ws.run_args("gdb.t", "--retries", "0", "--history"), "a.exp"),
        "events": (ws.run_args("gdb.t", "--retries", "0", "--events"), "verdict"),
        "ignore list": ((*amd, "--output-ignore-list-file"), "a.exp"),
        "timing": ((*amd, "--timing", "--timing-log-file"), "a.exp"),
    }


WRITERS = ["export", "script", "history", "events", "ignore list", "timing"]


@pytest.mark.parametrize("writer", WRITERS)
def test_an_output_keeps_its_link_and_mode_and_a_pipe_stays_a_pipe(red, writer):
    command, word = writers(red)[writer]
    real, link, pipe = (red.root / name for name in ("real", "link", "pipe"))
    real.touch(mode=0o600)
    link.symlink_to("real")
    red.call(*command, link, exit=None)
    assert link.is_symlink() and word in real.read_text()
    assert stat.S_IMODE(real.stat().st_mode) == (0o700 if writer == "script" else 0o600)

    real.write_text("")
    real.chmod(0o444)
    assert "it is read-only" in red.call(*command, link, exit=None)
    assert real.read_text() == ""

    os.mkfifo(pipe)
    process = red.start(*command, pipe, stdout=subprocess.DEVNULL)
    assert word in pipe.read_text()
    process.wait()
    assert pipe.is_fifo()
    assert not list(red.root.glob(".*.part"))


def test_dev_stdout_adds_to_the_file_that_the_shell_opened(ws):
    collected = ws.root / "collected"
    collected.write_text("first\n")
    with open(collected, "a") as stream:
        listed = ws.xfail({"file": "gdb.t/a.exp"})
        ws.call("xfail", "export", "--xfail", listed, "-o", "/dev/stdout", "--format", "json", stdout=stream)
    assert collected.read_text().startswith("first\n{") and "a.exp" in collected.read_text()


@as_root
def test_a_list_keeps_its_owner_whoever_edits_it(ws):
    listed = ws.xfail()
    os.chown(listed, NOBODY, NOBODY)
    ws.call("xfail", "add", "gdb.t/a.exp", "--reason", "r", "--xfail", listed)
    assert (listed.stat().st_uid, listed.stat().st_gid) == (NOBODY, NOBODY)

    # Without this capability, root is like a colleague who may write to the file but cannot give one away.
    colleague = ["setpriv", "--bounding-set", "-chown", BIN / "dejaroc", "xfail"]
    subprocess.run(
        [*colleague, "remove", "gdb.t/a.exp", "--xfail", listed], cwd=ws.root, env=ws.env, check=True
    )
    assert listed.stat().st_uid == NOBODY and json.loads(listed.read_text())["expected"] == []


def test_edits_of_one_list_from_many_databases_are_all_kept(ws):
    listed = ws.root / "team" / "list.json"
    editors = [
        ws.start("xfail", "add", f"gdb.t/{n}.exp", "--reason", "r", "--xfail", listed, "--db", f"{n}.db")
        for n in range(16)
    ]
    assert [editor.wait() for editor in editors] == [0] * 16
    assert len(json.loads(listed.read_text())["expected"]) == 16


def test_a_history_file_keeps_what_another_run_added_meanwhile(ws):
    ws.add("inner", "pass a")
    inner = " ".join(
        map(str, [BIN / "dejaroc", *ws.run_args("gdb.t/inner.exp", "--db", ws.root / "inner.db")])
    )
    ws.add("outer", f"exec {inner} --history {ws.root}/h.json 2>@1; pass a")
    ws.run("gdb.t/outer.exp", "--history", "h.json")
    history = (ws.root / "h.json").read_text()
    assert "inner.exp" in history and "outer.exp" in history


def test_output_that_cannot_be_written_is_an_error(red):
    commands = [("report", "--format", "junit"), ("xfail", "export", "--xfail", red.xfail()), ("--help",)]
    commands += [("list", "--testsuite", red.suite, "gdb.t"), red.run_args("gdb.t", "--retries", "0")]
    for command in commands:
        with open("/dev/full", "w") as full:
            process = red.start(*command, stdout=full, stderr=subprocess.PIPE)
        assert "cannot write to standard output" in process.communicate()[1], command
        assert process.returncode == 2
    assert red.report().statuses() == {"a": "failed"}


def test_with_standard_output_closed_nothing_is_printed_into_the_record(ws):
    ws.add("a", "pass a")
    process = ws.start(*ws.run_args("gdb.t"), stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    assert "cannot write to standard output" in process.communicate()[1]
    assert "PASS: 1 check" in ws.call("report", ws.latest)
