"""`runs`, `log`, `diff` with one argument, short names, --board, and the config file's lists."""

import json
import os
import pty
import shutil
import subprocess

from helpers import ONCE, script, wait_for

WRONG = 'clean_restart; gdb_test "print 1" " = 1"; gdb_test "print 6 * 7" " = 41" "the answer"'


def listed(ws, *args):
    jobs = ws.json("list", "--testsuite", ws.suite, "--toolchain", "gcc", *args)["jobs"]
    return [(job["file"], job["board"]) for job in jobs]


def test_a_file_goes_by_its_short_name_everywhere(ws):
    ws.add("gdb.a/break", "fail x")
    ws.add("gdb.b/break", "pass x")
    ws.add("gdb.b/watch", "pass x")
    for name in ("watch", "watch.exp", "gdb.b/watch", "gdb/testsuite/gdb.b/watch.exp"):
        assert listed(ws, name) == [("gdb.b/watch.exp", "unix")]
    ambiguous = '"break" fits several files: gdb.a/break.exp, gdb.b/break.exp'
    assert ambiguous in ws.run("break", exit=2)
    assert "names no test file" in ws.run("gdb", exit=2)

    ws.run("gdb.a", "gdb.b", "--retries", 0, exit=1)
    assert ambiguous in ws.call("history", "break", exit=2)
    assert "gdb.a/break.exp [gcc]: failed" in ws.call("log", "break")
    ws.add("gdb.b/break", "fail x")
    ws.run("gdb.a", "gdb.b/break", "watch", "--retries", 0, exit=1)
    assert json.loads((ws.latest / "run.json").read_text())["scope"][1:] == [
        "gdb.b/break.exp",
        "gdb.b/watch.exp",
    ]
    assert ambiguous in ws.call("log", "break", exit=2)
    assert ambiguous in ws.call("repro", "latest", "break", exit=2)

    # The user's own copy is not the suite's file.
    (ws.root / "watch.exp").write_text("fail x\n")
    assert "names no test file" in ws.run("watch.exp", exit=2)


def test_boards_are_named_by_a_flag(ws):
    ws.add("a", 'pass "on $current_target_name"')
    boards = [board for _, board in listed(ws, "a", "--board", "unix{-m32,-m64}", "--board", "unix")]
    assert boards == ["unix/-m32", "unix/-m64", "unix"]
    (ws.root / "dejaroc.toml").write_text('board = "unix/-O1"')
    ws.run("a")
    assert "PASS: on unix/-O1" in ws.call("log", "a", "--board", "unix/-O1").replace("gdb.t/a.exp: ", "")
    ws.call("run", "--resume", "latest")
    output = ws.call("list", "--testsuite", ws.suite, "--toolchain", "gcc", "--", "--target_board=unix/-g")
    assert output == "gdb.t/a.exp [gcc, unix/-g]\n"
    assert 'knows no board "absent"' in ws.run("--board", "absent", exit=2)


def test_runs_lists_finished_killed_and_imported_runs(ws):
    assert "there is no database" in ws.call("runs", exit=2)
    ws.add("a", "pass x")
    ws.run("--label", "branch=main\x1b[2J", "--out", "green")
    ws.add("a", "fail x")
    ws.run("--retries", 0, "--out", "red", exit=1)
    shutil.rmtree(ws.root / "red")
    ws.add("a", "exec touch $env(HARD_STATE)/began; after 600000")
    process = ws.start(*ws.run_args())
    wait_for((ws.state / "began").exists)
    process.kill()
    process.wait()

    runs = ws.json("runs")["runs"]
    assert [(run["verdict"], run["failed"], run["latest"], run["directory"]) for run in runs] == [
        (None, None, True, f".dejaroc/runs/{ws.latest.name}"),
        ("fail", 1, False, None),
        ("pass", 0, False, "green"),
    ]
    assert all(run["toolchains"] == ["gcc"] and "GNU gdb" in run["debugger"] for run in runs)
    text = ws.call("runs")
    assert [line.split()[1] for line in text.splitlines()] == ["verdict", "unfinished", "fail", "pass"]
    assert "\x1b" not in text and "commit" not in text
    assert "Not shown: 2 older runs" in ws.call("runs", "-n", 1)
    assert ws.json("runs", "--branch", "main\x1b[2J")["total"] == 1
    ws.call("import", "green/gcc/gdb.sum")
    assert "latest, import" in ws.call("runs")


def test_log_finds_the_failure_in_the_directory_and_in_the_database(ws):
    ws.add("bad", 'send_log "\\033\\[2J\\n"; ' + WRONG + '; gdb_test "print 5" " = 6" "later"')
    ws.add("good", "pass x")
    ws.run("--retries", 0, "--out", "run", exit=1)
    path, line = ws.call("log", "--path").strip().split(":")
    assert path == "run/gcc/unix/gdb.t/bad/1/gdb.log"
    whole = ws.call("log", "bad", stderr=subprocess.DEVNULL)
    assert "print 6 * 7" in whole.split("\n")[int(line) - 1]
    assert "\x1b" not in whole and "\\x1b[2j" in whole.lower()
    near = ws.call("log", "bad", "-C", 1)
    assert f"line {line}: wrong: the answer" in near and f"> {line}  " in near and "= 42" in near
    assert len(near.splitlines()) == 5
    assert "wrong: later" in ws.call("log", "--check", "later", "-C", 1)
    assert "PASS: " in ws.call("log", "run", "good.exp")
    assert "has no attempt 2" in ws.call("log", "bad", "--attempt", 2, exit=2)
    assert "no such job" in ws.call("log", "bad", "--toolchain", "llvm", exit=2)
    assert "print 6 * 7" in ws.call("log", "bad", "run/gcc/gdb.sum")

    shutil.rmtree(ws.root / "run")
    assert ws.call("log", "bad", stderr=subprocess.DEVNULL) == whole
    assert "only the logs of failures are kept" in ws.call("log", "good", exit=2)
    assert "leave out --path" in ws.call("log", "bad", "--path", exit=2)


def test_log_shows_the_attempt_that_failed_and_opens_a_pager_there(ws):
    ws.add("wobbly", ONCE + 'if {$first} { fail "x" } else { pass "x" }')
    ws.run()
    assert "flaky, attempt 1 of 2" in ws.call("log")
    assert "FAIL:" not in ws.call("log", "--attempt", 2)
    line = ws.call("log", "--path").strip().split(":")[1]
    pager = script(ws.root / "pager", 'echo "$LESS" >paged; cat >>paged')
    screen, terminal = pty.openpty()
    process = ws.start("log", stdout=terminal, env={"PAGER": str(pager), "TERM": "xterm"})
    assert process.wait() == 0
    os.close(screen)
    os.close(terminal)
    options, log = (ws.root / "paged").read_text().split("\n", 1)
    assert options.endswith(f"+{line}g") and "FAIL: " in log


def test_diff_compares_with_the_latest_run_by_default(ws):
    ws.add("a", "pass x; pass y")
    ws.run("--out", "green")
    ws.add("a", "fail x; pass y")
    ws.run("--retries", 0, exit=1)
    ws.add("a", "fail x; fail y")
    ws.run("--retries", 0, exit=1)
    for words in ((), ("previous",), ("latest",), (":gcc",), (ws.latest.name,)):
        assert "FAIL: 1 regression" in ws.call("diff", *words, exit=1)
    for name in ("last-green", "green", "green:gcc", "green/gcc/gdb.sum"):
        assert "FAIL: 2 regressions" in ws.call("diff", name, exit=1)


def test_the_list_of_run_serves_the_other_commands(ws):
    (ws.root / "dejaroc.toml").write_text('[run]\nxfail = "known.json"\nretries = 0')
    ws.xfail(name="known.json")
    ws.add("a", "pass x; pass y")
    ws.run("--out", "green")
    ws.add("a", "pass x; fail y")
    ws.run("--out", "red", exit=1)
    assert "Wrote known.json" in ws.call("xfail", "accept", "--reason", "known")
    assert "1 entry in known.json" in ws.call("xfail", "list")
    assert "0 entries in the list default" in ws.call("xfail", "list", "--list", "default")
    ws.run()

    # This .sum does not show its toolchain.
    ws.call("xfail", "add", "gdb.t/a.exp", "--check", "y", "--reason", "known")
    ws.call("report", "red/gcc/gdb.sum")
    ws.call("diff", "green/gcc/gdb.sum", "red/gcc/gdb.sum")
    assert "no job failed or flaked" in ws.call("repro", "red/gcc/gdb.sum", exit=2)
    ws.call("import", "red/gcc/gdb.sum")
    ws.call("report", "latest")
    # A run keeps the lists that judged it.
    ws.call("report", "red", exit=1)
    ws.call("diff", "green", "red", exit=1)

    (ws.root / "dejaroc.toml").write_text('xfail = "known.json"')
    assert "goes by known.json" in ws.call("report", "red")
    assert "goes by" not in ws.call("report", "latest")
    ws.xfail(name="more.json")
    (ws.root / "dejaroc.toml").write_text('[run]\nxfail = ["known.json", "more.json"]')
    ws.call("report", "red/gcc/gdb.sum")
    assert "known.json and more.json; choose one with --xfail" in ws.call("xfail", "list", exit=2)
    assert "0 entries in more.json" in ws.call("xfail", "list", "--xfail", "more.json")
