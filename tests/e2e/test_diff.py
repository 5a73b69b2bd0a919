from helpers import Report
from sums import sum_text, write_sum

OLD = {"a": ["PASS: breaks", "FAIL: heals", "PASS: goes"], "b": ["PASS: stops"]}
NEW = {"a": ["FAIL: breaks", "PASS: heals", "PASS: comes \x1b[2J"], "b": ["UNSUPPORTED: stops"]}


def test_two_sum_files(ws):
    old, new = write_sum(ws, "old.sum", OLD), write_sum(ws, "new:1.sum", NEW)
    diff = ws.json("diff", old, new, exit=1)
    assert [(one["change"], one["check"], one["regression"]) for one in diff["differences"]] == [
        ("broken", "breaks", True),
        ("fixed", "heals", False),
        ("new", "comes \x1b[2J", False),
        ("vanished", "goes", False),
        ("newly-skipped", "stops", True),
    ]
    text = ws.call("diff", old, new, exit=1)
    assert "\x1b" not in text
    assert text.endswith(
        "Broken: 1 in 1 job\n  gdb.t/a.exp [unknown]\n    PASS -> FAIL  breaks\n\n"
        "1 broken, 1 newly skipped, 1 new, 1 fixed, 1 vanished, 0 changed\nFAIL: 2 regressions\n"
    )
    assert ws.call("diff", new, new).endswith("PASS: no regression in 2 jobs\n")
    assert "there is no file or directory absent.sum" in ws.call("diff", old, "absent.sum", exit=2)
    assert not (ws.root / ".dejaroc").exists()


def test_a_cut_off_file_fixes_nothing_and_loses_nothing(ws):
    text = sum_text({"a": ["PASS: breaks", "PASS: heals", "PASS: goes"]})
    (ws.root / "cut.sum").write_text(text[: text.index("PASS: gdb.t/a.exp: goes")])
    diff = ws.json("diff", write_sum(ws, "old.sum", OLD), "cut.sum", exit=3)
    assert diff["differences"] == []
    assert [gap["file"] for gap in diff["not_compared"]] == ["gdb.t/a.exp", "gdb.t/b.exp"]


def test_long_lists_are_shortened_unless_all_is_asked_for(ws):
    old = write_sum(ws, "old.sum", {"a": [f"PASS: check {n}" for n in range(9)]})
    new = write_sum(ws, "new.sum", {"a": [f"FAIL: check {n}" for n in range(9)]})
    assert "check 4\n    and 4 more\n" in ws.call("diff", old, new, exit=1)
    assert "check 8\n" in ws.call("diff", old, new, "--all", exit=1)


def test_toolchains_runs_and_branches(ws):
    ws.add("a", 'if {[string match *clang* $CC_FOR_TARGET]} {fail "x"} else {pass "x"}')
    ws.run("gdb.t", "--retries", 0, "--label", "branch=main", toolchain="gcc,llvm", exit=1)
    assert "gdb.t/a.exp [llvm]\n    PASS -> FAIL  x" in ws.call("diff", "latest:gcc", "latest:llvm", exit=1)
    assert ws.json("diff", ":llvm", ":gcc")["counts"]["fixed"] == 1
    assert "it has gcc, llvm" in ws.call("diff", ":icc", ":gcc", exit=2)
    ws.add("a", 'pass "x"')
    ws.run("gdb.t", toolchain="gcc,llvm")
    (fixed,) = ws.json("diff", "branch=main", "latest")["differences"]
    assert (fixed["change"], fixed["toolchain"]) == ("fixed", "llvm")


def test_a_sum_is_the_baseline_of_each_toolchain(ws):
    baseline = write_sum(ws, "old.sum", {"a": ["FAIL: old", "PASS: fresh"]})
    ws.add("a", 'fail "old"; pass "fresh"')
    gate = ("gdb.t", "--retries", 0, "--baseline", baseline, "--fail-on", "new")
    assert "2 jobs failed only as in the baseline" in ws.run(*gate, toolchain="gcc,llvm")
    ws.add("a", 'fail "old"; fail "fresh"')
    output = ws.run(*gate, exit=1)
    assert "wrong: fresh  (new)" in output and "wrong: old  (also in the baseline)" in output
    # The record holds the baseline, so the verdict stands without the file.
    baseline.unlink()
    ws.call("report", exit=1)
    ws.call("report", "--xfail", ws.xfail({"file": "gdb.t/a.exp", "checks": ["fresh"]}))


def test_a_check_that_the_baseline_passed_may_not_be_skipped(ws):
    new = write_sum(ws, "new.sum", {"a": ["PASS: x"], "b": NEW["b"]})
    output = ws.call("report", new, "--baseline", write_sum(ws, "old.sum", OLD), exit=3)
    assert "1 check that passed in the baseline did not run" in output


def test_report_judges_again_by_another_list_and_changes_nothing(ws):
    ws.add("a", 'fail "x"')
    ws.run("gdb.t", "--retries", 0, exit=1)
    ws.add("a", 'error "this must not run"')
    known = ws.xfail({"file": "gdb.t/a.exp", "checks": ["x"]})
    assert Report(ws.json("report", "latest", "--xfail", known)).job("a")["status"] == "expected"
    assert ws.json("report", exit=1) == ws.report()


def test_one_internal_error_in_forty_files_is_one_problem(ws):
    results = ["FAIL: step (GDB internal error)", "FAIL: next", "FAIL: last"]
    text = sum_text({f"f{n}": results for n in range(40)})
    (ws.root / "gdb.sum").write_text(text)
    log = text
    for n in range(40):
        line = f"FAIL: gdb.t/f{n}.exp: step"
        crash = f"/build{n}/gdb/frame.c:{n}: internal-error: no frame at {n + 4096:#x} in process {n}"
        log = log.replace(line, f"(gdb) step\r\n{crash}\r\n{line}")
    (ws.root / "gdb.log").write_text(log)
    (problem,) = ws.json("report", "gdb.sum", exit=1)["problems"]
    assert problem["signature"] == "crash: frame.c:_: internal-error: no frame at 0x_ in process _"
    output = ws.call("report", "gdb.sum", exit=1)
    assert output.count("FAILED") == 1 and output.count("and 2 failures after it") == 40
    assert "repro: dejaroc repro gdb.sum gdb.t/f0.exp" in output
