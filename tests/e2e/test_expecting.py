"""What `accept` and a page's "Expect it" command write makes the next run green, and excuses nothing else."""

import html
import re
import subprocess

import pytest
from helpers import BIN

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
