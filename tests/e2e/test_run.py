"""The main job: selection, toolchains, expectations, retries and the kinds of failure."""

import os
import pty
import subprocess

import pytest
from helpers import ONCE, script

COMPILE = """
proc compile {code args} {
    set source [standard_output_file program.c]
    set file [open $source w]; puts $file $code; close $file
    gdb_compile $source [standard_output_file program] executable $args
}
"""

# More cases of each kind in the hard cases: the body, the status, and the kinds of failure.
CASES = {
    "trailing-perror": ('pass a; perror "late"', "failed", ["error"]),
    "unknown-proc": ("pass a; no_such_proc", "failed", ["error", "error"]),
    "unresolved": ("pass a; unresolved b", "failed", ["wrong"]),
    "sigterm": ("pass a; exec kill -TERM [pid]; after 5000", "failed", ["unfinished"]),
    "summary-then-exit": ("pass a; log_and_exit", "failed", ["unfinished"]),
    "fake-end": ('pass a; verbose -log "testcase $srcdir/$subdir/fake-end.exp completed in 0 seconds"; exit 0', "failed", ["unfinished"]),
    "fake-record": ('pass "a\\nend\\t0\\t1\\nline\\t0\\tFAIL: b"', "passed", []),
    "hidden-result": ("pass a; proc clone_output {m} {}; fail b", "failed", ["error"]),
    "warning-only": ('warning "no core file"', "skipped", []),
    "debugger-killed": (
        'clean_restart; exec kill -KILL [exp_pid -i $gdb_spawn_id]; after 200; gdb_test "print 1" " = 1"',
        "failed",
        ["crash"],
    ),
    "silent-give-up": (COMPILE + 'if {[compile broken] ne ""} return; pass a', "failed", ["build"]),
    "compile-fallback": (COMPILE + 'compile broken; compile {int main(){}}; pass a; untested "other"', "passed", []),
    "quiet-probe": (COMPILE + 'compile broken quiet; unsupported "no such feature"', "skipped", []),
    "quiet-then-other-skip": (COMPILE + 'compile broken quiet; pass a; untested "compilation unit"', "passed", []),
    "program-throws": ('clean_restart; gdb_test "echo terminate called after throwing\\\\n" "never"', "failed", ["wrong"]),
    "quiet-then-give-up": (COMPILE + 'compile broken quiet; untested "failed to prepare"', "failed", ["build"]),
    "retry-passes-less": (ONCE + "pass a; if {$first} {pass b; fail c}", "failed", ["wrong"]),
    "retry-skips-the-check": (ONCE + "pass a; if {$first} {fail b} else {untested b}; pass c", "failed", ["wrong"]),
    "retry-skips-instead": (ONCE + 'pass a; if {$first} {fail b} else {unsupported "gone"}', "failed", ["wrong"]),
    "retry-keeps-old-skip": (ONCE + "pass a; if {$first} {fail b}; unsupported c", "failed", ["wrong"]),
}  # fmt: skip


def test_more_cases_of_each_kind(ws):
    for name, (body, _, _) in CASES.items():
        ws.add(name, body)
    ws.run("gdb.t", "--retries", 1, exit=1)
    report = ws.report()
    found = {
        name: (report.job(name)["status"], [f["kind"] for f in report.job(name)["failures"]])
        for name in CASES
    }
    assert found == {name: (status, kinds) for name, (_, status, kinds) in CASES.items()}
    assert report.job("warning-only")["reason"] == "WARNING: no core file"


def test_the_bundled_suite_passes_with_its_own_expectations(ws):
    output = ws.call("run", env={"ROCR_VISIBLE_DEVICES": "", "CUDA_VISIBLE_DEVICES": ""})
    assert "(bundled)" in output
    report = ws.report()
    for toolchain in ("gcc", "llvm"):
        assert report["toolchains"][toolchain]["checks"]["PASS"] > 150
        (failure,) = report.job("no-cfa-rule", toolchain)["failures"]
        assert failure["expected"] and "Unknown CFA rule" in failure["signature"]
    assert {job["status"] for job in report["jobs"] if "/host-" in job["file"]} == {"passed"}


def test_a_wrong_value_shows_the_command_the_reply_and_the_line_of_the_log(ws):
    ws.add("sum", 'clean_restart; gdb_test "print 1" " = 1"; gdb_test "print 2 + 2" " = 5" "addition"')
    output = ws.run("--retries", 0, exit=1)
    assert (
        "    wrong: addition\n" in output and " print 2 + 2\n" in output and "  got       $2 = 4\n" in output
    )
    path, line = output.split("log: ")[1].split()[0].split(":")
    assert (ws.root / path).read_text().split("\n")[int(line) - 1] == "print 2 + 2"


def test_only_failing_attempts_keep_build_products_and_the_suite_is_not_written(ws):
    ws.add("good", COMPILE + "compile {int main(){}}; pass a")
    ws.add("bad", COMPILE + "compile {int main(){}}; clean_restart; fail a")
    before = sorted(ws.suite.rglob("*"))
    ws.run("--retries", 0, exit=1)
    assert sorted(p.name for p in (ws.latest / "gcc/unix/gdb.t/good/1").iterdir()) == ["gdb.log", "gdb.sum"]
    assert {"program", "gdb.cmd"} <= {p.name for p in (ws.latest / "gcc/unix/gdb.t/bad/1/outputs").iterdir()}
    assert sorted(ws.suite.rglob("*")) == before


def test_expectations_are_narrow(ws):
    ws.add("known", "pass a; fail b")
    ws.add("worse", 'fail "b (timeout)"')
    ws.add("mended", "pass b")
    ws.add("kept-out", "error never")
    entries = [{"file": f"gdb.t/{name}.exp", "checks": ["b"]} for name in ("known", "worse", "mended")]
    xfail = ws.xfail(*entries, {"file": "gdb.t/kept-out.exp", "expect": "skip", "reason": "too slow"})
    output = ws.run("--xfail", xfail, "--retries", 1, exit=1)
    assert ws.report().statuses() == {
        "known": "expected",
        "worse": "failed",
        "mended": "fixed",
        "kept-out": "skipped",
    }
    assert len(ws.report().job("known")["attempts"]) == 1
    assert "too slow" in output
    ws.run("gdb.t/known.exp", "gdb.t/mended.exp", "--xfail", xfail)
    ws.run("gdb.t/known.exp", "gdb.t/mended.exp", "--xfail", xfail, "--strict", exit=1)


def test_expected_timeouts_are_no_cascade(ws):
    ws.add("slow", 'for {set i 0} {$i < 8} {incr i} {fail "wait $i (timeout)"}; after 500; pass end')
    ws.run("--xfail", ws.xfail({"file": "gdb.t/slow.exp", "pattern": "^wait", "kinds": ["timeout"]}))
    assert ws.report().job("slow")["checks"] == {"PASS": 1, "FAIL": 8}


def test_a_retry_after_a_timeout_has_longer_and_first_attempts_go_first(ws):
    ws.add("a-slow", 'if {$timeout < 7} {fail "wait (timeout)"} else {pass wait}')
    ws.add("b", "pass a")
    ws.run("--timeout", 2, "--retry-timeout", 7, "-j", 1)
    slow, other = ws.report().job("a-slow"), ws.report().job("b")
    assert slow["status"] == "flaky"
    assert slow["attempts"][1]["started"] > other["attempts"][0]["started"]


def test_the_retry_budget_is_for_the_whole_run(ws):
    for name in "abc":
        ws.add(name, ONCE + "pass a; if {$first} {fail b}")
    assert "budget of 2 retries was used up" in ws.run("--retry-budget", 2, exit=1)
    assert sorted(ws.report().statuses().values()) == ["failed", "flaky", "flaky"]


def test_a_toolchain_of_ones_own_with_no_fortran(ws):
    ws.add("flags", 'if {$CC_FOR_TARGET eq "gcc -O2"} {pass a} else {fail $CC_FOR_TARGET}')
    ws.add(
        "fortran",
        'if {[gdb_compile x.f90 [standard_output_file x] executable f90] ne ""} {untested "failed to compile"}',
    )
    output = ws.run(toolchain="fast=gcc -O2:g++:no-such-fortran")
    assert ws.report().statuses("fast") == {"flags": "passed", "fortran": "skipped"}
    assert "no-such-fortran is not installed" in output


def test_a_compiler_that_vanishes_is_no_skip(ws):
    script(ws.root / "my-cc", 'exec gcc "$@"')
    ws.add(
        "a",
        COMPILE
        + 'file delete $CC_FOR_TARGET; if {[compile {int main(){}}] ne ""} {untested "failed to compile"}',
    )
    assert "my-cc was there when the run began" in ws.run("--retries", 0, toolchain="mine=./my-cc", exit=1)


def test_runtests_ignore_narrows_the_plan_and_a_file_among_its_arguments_is_refused(ws):
    ws.add("a", "pass a")
    ws.add("b", "fail b")
    ws.run("--", "--ignore", "b.exp c.exp")
    assert ws.report().statuses() == {"a": "passed"}
    assert "name gdb.t/b.exp among the tests" in ws.run("gdb.t/a.exp", "--", "gdb.t/b.exp", exit=2)


def test_toolchains_do_not_share_a_probe_cache(ws):
    body = """
        gdb_caching_proc who {} {exec echo probed >> $::env(HARD_STATE)/probes; return $::CC_FOR_TARGET}
        if {[who] eq $CC_FOR_TARGET} {pass a} else {fail a}"""
    ws.add("one", body)
    ws.add("two", body)
    ws.run("-j", 1, toolchain="gcc,llvm")
    assert (ws.state / "probes").read_text().split() == ["probed"] * 4, "twice for each toolchain"


def test_each_board_is_a_job_and_runtest_gets_its_arguments(ws):
    ws.add("board", 'pass "$current_target_name $GREETING"')
    ws.run("--", "--target_board=unix{-O0,-O1}", "GREETING=hello there")
    assert [job["board"] for job in ws.report()["jobs"]] == ["unix/-O0", "unix/-O1"]
    assert "PASS: gdb.t/board.exp: unix/-O1 hello there\n" in (ws.latest / "gcc/gdb.sum").read_text()


def test_a_launcher_and_a_wrapped_runtest_are_both_used(ws):
    ws.add("a", 'pass "$env(LAUNCHED) $env(WRAPPED)"')
    script(ws.root / "bin/runtest", 'WRAPPED=yes exec /usr/bin/runtest "$@"')
    ws.run("--launcher", "env LAUNCHED='a b'", env={"PATH": f"{ws.root}/bin:{ws.env['PATH']}"})
    assert "a.exp: a b yes\n" in (ws.latest / "gcc/gdb.sum").read_text()


def test_list_takes_files_directories_and_globs(ws):
    for name in ("a", "b", "gdb.rocm/k", "gdb.t/deeper/c"):
        ws.add(name, "pass a")
    listing = ws.call(
        "list",
        "--testsuite",
        ws.suite,
        "gdb.t/",
        "gdb.r*/?.exp",
        ws.suite / "gdb.t/a.exp",
        "--toolchain",
        "llvm",
    )
    assert listing == "gdb.rocm/k.exp [llvm]  GPU\ngdb.t/a.exp [llvm]\ngdb.t/b.exp [llvm]\n"
    assert len(ws.json("list", "--testsuite", ws.suite, "gdb.t")["jobs"]) == 4
    assert not (ws.root / ".dejaroc").exists()


def test_a_flag_wins_over_a_variable_and_that_over_the_config_file(ws):
    ws.add("a", "pass a")
    config = f'\ufeff# from Windows\r\ntestsuite = "{ws.suite}"\r\n\r\n[List]\r\nToolchain = ["one=gcc", "two=gcc"]\r\n'
    (ws.root / "dejaroc.toml").write_bytes(config.encode())
    assert ws.call("list") == "gdb.t/a.exp [one]\ngdb.t/a.exp [two]\n"
    assert ws.call("list", env={"DEJAROC_TOOLCHAIN": "llvm"}) == "gdb.t/a.exp [llvm]\n"
    assert ws.call("list", "--toolchain", "gcc", env={"DEJAROC_TOOLCHAIN": "llvm"}) == "gdb.t/a.exp [gcc]\n"
    (ws.root / "dejaroc.toml").write_text("retrys = 2\n")
    assert 'dejaroc.toml:1: unknown key "retrys"' in ws.call("list", exit=2)


def test_secrets_are_not_stored(ws):
    ws.add("a", "pass a")
    output = ws.run(env={"API_TOKEN": "hunter2", "HIP_SECRET": "hunter2", "HSA_XNACK": "1"})
    assert ws.report()["environment"]["variables"]["HSA_XNACK"] == "1"
    assert "hunter2" not in output
    assert not [p for p in (ws.root / ".dejaroc").rglob("*") if p.is_file() and b"hunter2" in p.read_bytes()]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_live_progress_and_colour_unless_refused(ws, no_color):
    ws.add("a", "after 600; pass a")
    ws.add("b", "after 600; pass a")
    ours, theirs = pty.openpty()
    process = ws.start(
        *ws.run_args("-j", 1),
        stdout=theirs,
        stderr=subprocess.STDOUT,
        env={"TERM": "xterm", "NO_COLOR": no_color},
    )
    assert process.wait() == 0
    screen = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "1/2 jobs, about " in screen
    assert ("\x1b[32m" in screen) == (not no_color)
