"""`dejaroc triage`, its routes, and the filters of the expectations page."""

import subprocess

from helpers import ONCE, ROOT, script
from serving import Server
from sums import write_sum


def test_causes_say_since_when_what_changed_and_whose_they_are(ws):
    gdb = script(ws.root / "gdb", 'exec gdb "$@"')
    for name in ("a", "b"):
        ws.add(name, 'if {[info exists env(HARD_NEW)]} {fail "upgrade"} else {pass "upgrade"}')
    ws.add("mended", 'if {[info exists env(HARD_NEW)]} {pass "old"} else {fail "old"}')
    ws.add("known", 'fail "known"')
    ws.add("shaky", ONCE + 'if {$first} {fail "race"} else {pass "race"}')
    bug = "https://bugs.example.com/7"
    known = ws.xfail({"file": "gdb.t/known.exp", "owner": "ann", "bug": bug, "reason": "later"})
    runs = []
    for env in ({}, {"HARD_NEW": "1"}, {"HARD_NEW": "1"}):
        script(gdb, f'# {len(env)}\nexec gdb "$@"')
        ws.run("gdb.t", "--gdb", gdb, "--xfail", known, env=env, exit=1)
        runs.append(ws.latest.name)

    causes = ws.json("triage")["causes"]
    assert [(c["signature"], c["state"], c["present"], c["jobs"], c["runs"]) for c in causes] == [
        ("wrong: upgrade", "failing", True, 2, 2),
        ("wrong: race", "flaky", True, 1, 1),
        ("wrong: known", "accepted", True, 1, 3),
        ("wrong: old", "failing", False, 1, 1),
    ]
    upgrade, _, accepted, _ = causes
    assert (upgrade["since"], upgrade["last_without"], upgrade["owner"]) == (runs[1], runs[0], None)
    assert upgrade["changed"][0]["what"] == "debugger build"
    assert (accepted["owner"], accepted["bug"], accepted["last_without"]) == ("ann", bug, None)
    text = ws.call("triage", "--limit", 3)
    assert text.startswith("4 causes in 3 runs: 1 failing, 1 flaky, 1 accepted, 1 gone\n")
    assert "gdb.t/a.exp [gcc], gdb.t/b.exp [gcc]" in text and "debugger build: " in text and bug in text
    assert "wrong: old" not in text and "--all lists the other 1." in text

    server = Server(ws, db=".dejaroc/db.sqlite", env={})
    assert server.api("triage")["causes"] == [c | {"rank": n + 1} for n, c in enumerate(causes)]
    assert [c["rank"] for c in server.api("triage", offset=3)["causes"]] == [4]
    assert [c["state"] for c in server.api("overview")["triage"]["causes"]] == [
        "failing",
        "flaky",
        "accepted",
    ]


def test_an_entry_names_its_owner_before_the_next_run(ws):
    ws.call("import", write_sum(ws, "gdb.sum", {"a": ["FAIL: x"], "b": ["FAIL: y"]}))
    ws.call("xfail", "add", "gdb.t/a.exp", "--owner", "bob", "--reason", "mine")
    other = ws.xfail({"file": "gdb.t/b.exp", "owner": "eve\x1b[31m"})
    assert [c["owner"] for c in ws.json("triage")["causes"]] == ["bob", None]
    assert r"eve\x1b[31m" in ws.call("triage", "--xfail", other)


def test_nothing_to_rank_is_said(ws):
    assert "there is no database" in ws.call("triage", exit=2)
    ws.call("import", write_sum(ws, "gdb.sum", {"a": ["PASS: x"]}))
    assert ws.call("triage") == "Nothing has failed in 1 run.\n"
    assert ws.call("triage", "--branch", "other").startswith("No stored run fits.")


def test_a_database_of_an_earlier_release_is_ranked_and_left_alone(ws):
    subprocess.run(["tar", "-xf", ROOT / "tests/stored/181d860/files.tar.xz", "-C", ws.root], check=True)
    before = (ws.root / "db.sqlite").read_bytes()
    causes = ws.json("triage", "--db", "db.sqlite", "--all")["causes"]
    problems = ws.json("report", "latest", "--db", "db.sqlite", exit=1)["problems"]
    failing = {c["signature"] for c in causes if c["present"] and c["state"] == "failing"}
    assert failing == {problem["signature"] for problem in problems}
    assert (ws.root / "db.sqlite").read_bytes() == before


def test_expectations_are_grouped_and_filtered(ws):
    known = ws.xfail(
        {"file": "gdb.t/fails.exp", "reason": "one", "owner": "ann"},
        {"file": "gdb.t/mend*.exp", "checks": ["x"], "reason": "one"},
        {"file": "gdb.t/rare.exp", "expect": "flaky", "reason": "two", "owner": "ann"},
        {"file": "gdb.u/never-run.exp", "owner": "bob", "expires": "2020-01-01"},
    )
    for day, mended in enumerate(("FAIL: x", "PASS: x", "PASS: x"), 1):
        files = {"fails": ["FAIL: x"], "mended": [mended], "rare": ["PASS: x"]}
        ws.call("import", write_sum(ws, "gdb.sum", files, day), "--xfail", known, "--db", "server.sqlite")
    server = Server(ws)

    def files(**parameters):
        return [entry["file"] for entry in server.api("expectations", **parameters)["entries"]]

    view = server.api("expectations")
    assert view["counts"] == {"entries": 4, "stale": 1, "expiring": 1, "unowned": 1}
    assert [(g["name"], g["counts"]["entries"]) for g in view["groups"]] == [
        ("one", 2),
        ("(no reason)", 1),
        ("two", 1),
    ]
    assert [e["quiet_runs"] for e in server.api("expectations", only="stale")["entries"]] == [2]
    assert files(only="unowned") == files(by="owner", group="(no owner)") == ["gdb.t/mend*.exp"]
    assert files(only="expiring") == files(by="directory", group="gdb.u") == ["gdb.u/never-run.exp"]
    assert files(by="owner", group="ann", q="RARE") == ["gdb.t/rare.exp"]
    assert "must be one of stale, expiring, unowned" in server.request("/api/v1/expectations?only=x").text


def test_a_failure_behind_a_new_one_is_not_gone(ws):
    def present(*results):
        ws.call("import", write_sum(ws, "gdb.sum", {"a": results}))
        return {cause["signature"] for cause in ws.json("triage")["causes"] if cause["present"]}

    assert present("PASS: one", "FAIL: two") == {"wrong: two"}
    assert present("FAIL: one", "FAIL: two") == {"wrong: one", "wrong: two"}
    assert present("FAIL: one", "PASS: two") == {"wrong: one"}
