"""What `accept` and a page's "Expect it" command write makes the next run green, and excuses nothing else."""

import html
import re
import subprocess

import pytest
from helpers import BIN
from serving import Server

KNOWN = """
    pass start
    perror "(probe[pid].x) No such file or directory" 0
    fail "attach to process [pid]"
    fail "-it's wrong"
"""


def paste_the_command(ws):
    page = (ws.latest / "index.html").read_text()
    command = html.unescape(re.search(r"dejaroc xfail (?:add|accept) [^<]*", page)[0])
    env = ws.env | {"PATH": f"{BIN}:{ws.env['PATH']}"}
    subprocess.run(["bash", "-ec", command], cwd=ws.root, env=env, stdin=subprocess.DEVNULL, check=True)
    return command


@pytest.mark.parametrize("place", ["team's list.json", "list=team"])
def test_the_command_and_accept_write_the_same_narrow_entries(ws, place):
    ws.add("a", KNOWN)
    for each in (place, "accepted.json"):
        ws.call("xfail", "add", "gdb.t/a.exp", "--check", "old", "--reason", "old", "--xfail", each)
    run = ("gdb.t", "--retries", 0, "--cflags=-O1", "--xfail", place)
    ws.run(*run, exit=1)
    assert place in ws.call("xfail", "accept", "--reason", "known", exit=2).replace("'\\''", "'")
    ws.call("xfail", "accept", "--reason", "known", "--xfail", "accepted.json")
    paste_the_command(ws)
    pasted, accepted = (
        [entry["id"] for entry in ws.json("xfail", "list", "--xfail", each)["entries"]]
        for each in (place, "accepted.json")
    )
    assert len(pasted) == 4 and pasted == accepted

    ws.run(*run)
    ws.add("a", KNOWN + "    no_such_proc")
    assert "no_such_proc" in ws.run(*run, exit=1)


def test_many_failures_get_a_short_command(ws):
    ws.add("a", 'for {set i 0} {$i < 400} {incr i} { fail "check number $i" }')
    ws.add("b", "pass fine")
    ws.run("gdb.t", "--retries", 0, exit=1)
    assert len(paste_the_command(ws)) < 500
    ws.run("gdb.t")


@pytest.mark.parametrize("retries", [0, 1])
def test_a_name_that_changes_does_not_excuse_a_steady_one_like_it(ws, retries):
    changing = 'fail "thread [expr {[pid] + 1000}] stops"'
    ws.add("a", f'pass "thread 1 stops"; {changing}')
    ws.run("gdb.t", "--retries", retries, exit=1)
    ws.call("xfail", "accept", "--reason", "known")
    ws.run("gdb.t")
    ws.add("a", f'fail "thread 1 stops"; {changing}')
    assert "thread 1 stops" in ws.run("gdb.t", exit=1)


def test_the_command_for_one_failure_leaves_out_another_with_a_like_name(ws):
    ws.add("a", 'pass start; fail "read at 0x10"; fail "read at 0x20"')
    ws.run("gdb.t", "--retries", 1, exit=1)
    server = Server(ws, db=".dejaroc/db.sqlite", env={})
    command = server.api("runs/latest/job", file="gdb.t/a.exp", toolchain="gcc", failure=0)["commands"][
        "xfail"
    ]
    assert "read at 0x10" in command and "0x20" not in command and "--pattern" not in command
