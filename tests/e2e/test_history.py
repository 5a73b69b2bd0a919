from helpers import ONCE, script
from sums import write_sum


def test_history_says_where_a_failure_began_and_what_changed(ws):
    gdb = script(ws.root / "gdb", 'exec gdb "$@"')
    ws.add("a", 'pass "x"')
    ws.run("gdb.t", "--gdb", gdb, "--label", "commit=aaa")
    good = ws.latest.name
    script(gdb, '# rebuilt\nexec gdb "$@"')
    ws.add("a", 'fail "x"')
    ws.run("gdb.t", "--gdb", gdb, "--label", "commit=bbb", "--retries", 0, exit=1)
    bad = ws.latest.name
    ws.run("gdb.t", "--gdb", gdb, "--label", "commit=ccc", "--retries", 0, exit=1)

    (series,) = ws.json("history", "gdb.t/a.exp")["configurations"]
    assert [result["status"] for result in series["results"]] == ["failed", "failed", "passed"]
    failure = series["failure"]
    assert (failure["last_good"], failure["began"], failure["ended_by"]) == (good, bad, None)
    assert [change["what"] for change in failure["changes"]] == [
        "debugger build",
        "test files",
        "label commit",
    ]
    text = ws.call("history", "a")
    assert ".FF  3 runs: 2 failed, 1 passed" in text and f"Fails since run {bad} (2 runs)." in text
    assert "aaa -> bbb" in text


def test_imports_take_their_place_by_date_and_show_a_toolchain_at_fault(ws):
    for toolchain, result in (("llvm", "FAIL: x"), ("gcc", "PASS: x")):
        paths = [write_sum(ws, f"{toolchain}/{day}.sum", {"a": [result]}, day) for day in (3, 1, 6, 2, 5, 4)]
        ws.call("import", *paths, "--toolchain", toolchain)
    (series,) = ws.json("history", "a.exp", "--toolchain", "llvm", "--limit", 2)["configurations"]
    assert [result["started"][:10] for result in series["results"]] == ["2024-01-06", "2024-01-05"]
    assert series["failure"]["began"].startswith("20240101")
    assert "goes with toolchain llvm: 6 of 6 runs there, 0 of 6 elsewhere" in ws.call("history", "a")
    assert ws.call("flaky") == "No job has flaked in these runs.\n"


def test_flaky_counts_real_tries_only(ws):
    ws.add("steady", 'pass "x"')
    ws.add("shaky", ONCE + 'if {$first} {after 300; fail "x"} else {pass "x"}')
    ws.run("gdb.t")
    first = ws.latest.name
    ws.run("gdb.t")
    ws.run("gdb.t", "--reuse")
    assert ws.report().job("shaky")["reused"]
    (job,) = ws.json("flaky")["jobs"]
    assert (job["file"], job["flakes"], job["runs"], job["last_run"]) == ("gdb.t/shaky.exp", 1, 2, first)
    assert job["wasted_seconds"] >= 0.3
    assert "50%   9.5% to 91%" in ws.call("flaky")
    assert ws.json("flaky", "--last", 2)["jobs"] == []


def test_mistakes_are_named(ws):
    assert "there is no database" in ws.call("flaky", exit=2)
    assert not (ws.root / ".dejaroc").exists()
    ws.call("import", write_sum(ws, "gdb.sum", {"one/a": ["PASS: x"], "two/a": ["PASS: x"]}))
    assert "fits several files: gdb.t/one/a.exp, gdb.t/two/a.exp" in ws.call("history", "a", exit=2)
    assert "has a file" in ws.call("history", "%' OR ''='", exit=2)
    assert "none of the chosen runs" in ws.call("history", "one/a", "--branch", "other", exit=2)
