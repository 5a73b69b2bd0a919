"""The plugin in a pytest of its own, and the two flags that it rests on."""

import json
import os
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest
from helpers import BIN, ONCE, ROOT, is_alive, wait_for

HANGS = """
set file [open $env(HARD_STATE)/pid.part w]; puts $file [pid]; close $file
file rename $env(HARD_STATE)/pid.part $env(HARD_STATE)/pid
after 600000
"""


def start(ws, *args, suite=True):
    asked = [f"--dejaroc-testsuite={ws.suite}"] if suite else []
    variables = {name: value for name, value in ws.env.items() if not name.startswith("PYTEST_")}
    variables |= {
        "PYTHONPATH": str(ROOT / "harness"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "COLUMNS": "200",
    }
    process = subprocess.Popen(
        [sys.executable, "-m", "pytest", "-p", "dejaroc.pytest_plugin", *asked, *args],
        cwd=ws.root,
        env=variables | {"PATH": f"{BIN}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    ws.started.append(process)
    return process


def run(ws, *args, exit=0, **options):
    process = start(ws, *args, **options)
    output, _ = process.communicate(timeout=300)
    assert process.returncode == exit, output
    return output


def collected(ws, *args):
    return [
        line for line in run(ws, "--collect-only", "-q", *args).splitlines() if "]" in line or "::" in line
    ]


def test_collects_an_item_for_each_job_and_selects_as_pytest_does(ws):
    ws.add("gdb.rocm/simple", "")
    ws.add("gdb.dwarf2/lines", "")
    ws.add("gdb.base/other", "")
    (ws.root / "test_own.py").write_text("def test_own(): pass\n")
    jobs = [f"{file}.exp[{t}]" for file in ("gdb.dwarf2/lines", "gdb.rocm/simple") for t in ("gcc", "llvm")]
    assert collected(ws) == jobs
    assert collected(ws, "--strict-markers", "-m", "gpu and llvm") == [jobs[3]]
    assert collected(ws, "-k", "lines and not llvm") == [jobs[0]]
    assert collected(ws, "gdb.base", jobs[1], "test_own.py") == [
        "test_own.py::test_own",
        "gdb.base/other.exp[gcc]",
        "gdb.base/other.exp[llvm]",
        jobs[1],
    ]
    boards = ("--dejaroc-toolchain=own=gcc", "--dejaroc-args=-j1 -- --target_board=unix/-m32")
    assert collected(ws, "gdb.base", *boards) == ["gdb.base/other.exp[own-unix/-m32]"]
    assert not (ws.root / ".dejaroc").exists()


def test_does_nothing_unless_asked(ws):
    (ws.root / "test_own.py").write_text("def test_own(): pass\n")
    output = run(ws, "--dejaroc-program=absent", suite=False)
    assert "1 passed" in output and "= dejaroc =" not in output


def test_outcomes_junit_and_last_failed(ws):
    ws.add("good", 'pass "one"')
    bad = ws.add("bad", 'clean_restart; gdb_test "print 6 * 7" " = 41" "the answer"')
    ws.add("known", 'fail "known"')
    ws.add("skips", 'unsupported "no device"')
    ws.add("kept-out", 'fail "never"')
    ws.add("wobbly", ONCE + 'if {$first} { fail "wobbly" } else { pass "wobbly" }')
    ws.xfail(
        {"file": "gdb.t/known.exp", "reason": "a known bug"}, {"file": "*/kept-out.exp", "expect": "skip"}
    )
    flags = ("-m", "gcc", "--dejaroc-args=--xfail xfail.json")
    output = run(ws, *flags, "--junitxml=junit.xml", "-rsx", exit=1)
    assert "1 failed, 2 passed, 2 skipped, 6 deselected, 1 xfailed" in output
    for text in (
        "print 6 * 7\n",
        "  got       $1 = 42",
        "repro: dejaroc repro",
        "a known bug",
        "FAIL: 1 job failed",
    ):
        assert text in output
    assert len(list((ws.root / ".dejaroc/runs").glob("2*"))) == 1
    assert len(ws.report()["jobs"]) == 6

    cases = {
        case.get("name").split(".")[2]: case for case in ET.parse(ws.root / "junit.xml").iter("testcase")
    }
    assert "$1 = 42" in cases["bad"].find("failure").text
    assert cases["skips"].find("skipped").get("message") == "no device"
    assert cases["known"].find("skipped").get("type") == "pytest.xfail"
    assert cases["wobbly"].find("properties/property").get("value") == "flaky"
    seconds = ws.report().job("good")["attempts"][0]["seconds"]
    assert float(cases["good"].get("time")) >= seconds - 0.001

    bad.write_text('pass "mended"\n')
    assert "1 passed" in run(ws, "--lf")
    assert ws.report().statuses() == {"bad": "passed"} and len(ws.report()["jobs"]) == 1


def test_last_failed_reruns_what_the_default_selection_lacks(ws):
    ws.add("gdb.dwarf2/usual", 'pass "one"')
    ws.add("bad", 'fail "one"')
    gone = ws.add("gone", 'fail "one"')
    (ws.root / "test_own.py").write_text("def test_bad(): assert False\ndef test_good(): pass\n")
    quick = "--dejaroc-args=--retries 0"
    run(
        ws,
        "bad.exp[gcc-unix/-O1]",
        "gone.exp[gcc-unix/-O1]",
        "test_own.py",
        "--dejaroc-board=unix/-O1",
        quick,
        exit=1,
    )
    gone.unlink()
    output = run(ws, "--lf", quick, exit=1)
    assert "= 2 failed" in output and "FAILED gdb.t/bad.exp[gcc-unix/-O1]" in output and "test_bad" in output

    run(ws, "gdb.t", "--dejaroc-toolchain=own=gcc", quick, exit=1)
    assert "cannot rerun gdb.t/bad.exp[own]" in run(ws, "--lf", exit=4)


def test_last_failed_reruns_the_jobs_of_a_bad_verdict(ws):
    ws.add("gdb.dwarf2/usual", 'pass "one"')
    ws.add("skips", 'unsupported "no device"')
    run(ws, "gdb.t", "-m", "gcc", exit=1)
    assert "nothing was tested" in run(ws, "--lf", "-m", "gcc", exit=1)


def test_the_jobs_of_other_shards_are_skipped(ws):
    ws.add("gdb.python/good", 'pass "one"')
    output = run(ws, "gdb.python", "--dejaroc-args=--shard 1/2")
    assert "1 passed, 1 skipped" in output and "PASS (shard 1/2 only)" in output


def test_python_tests_run_beside_failing_jobs(ws):
    ws.add("bad", 'fail "one"')
    (ws.root / "test_own.py").write_text("def test_own(): pass\n")
    assert "1 failed, 1 passed" in run(ws, "test_own.py", "gdb.t/bad.exp[gcc]", exit=1)


@pytest.mark.parametrize("stop", ["-x", "--maxfail=2", "Ctrl-C"])
def test_a_stop_leaves_no_process(ws, stop):
    ws.add("hangs", HANGS)
    for name in () if stop == "Ctrl-C" else ("bad", "worse"):
        ws.add(name, 'while {![file exists $env(HARD_STATE)/pid]} { after 20 }; fail "one"')
    process = start(ws, "-m", "gcc", "--dejaroc-args=-j3 --retries 0", *[stop][: stop != "Ctrl-C"])
    wait_for((ws.state / "pid").exists)
    if stop == "Ctrl-C":
        process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=120)
    assert process.returncode == (2 if stop == "Ctrl-C" else 1), output
    assert {"-x": "= 1 failed", "--maxfail=2": "= 2 failed", "Ctrl-C": "KeyboardInterrupt"}[stop] in output
    assert not is_alive(int((ws.state / "pid").read_text()))
    assert ws.report().job("hangs")["status"] == "not-run"
    assert list((ws.root / "tmp").iterdir()) == []


def test_an_incomplete_run_fails(ws):
    ws.add("skips", 'unsupported "no device"')
    output = run(ws, "-m", "gcc", "--junitxml=junit.xml", exit=1)
    assert "1 failed, 1 skipped" in output
    assert ET.parse(ws.root / "junit.xml").find(".//failure").text == "INCOMPLETE: nothing was tested"
    assert "not run: past the deadline" in run(ws, "--dejaroc-args=--deadline 0.001", exit=1)


def test_gpu_jobs_are_required_once_they_alone_are_selected(ws):
    ws.add("gdb.dwarf2/good", 'pass "one"')
    ws.add("gdb.rocm/kernel", 'pass "on the host"')
    assert "2 passed" in run(ws, "-m", "gcc")
    assert "GPU jobs were required" in run(ws, "-m", "gcc and gpu", exit=1)


def test_jobs_fail_if_the_program_dies(ws):
    ws.add("hangs", HANGS)
    wrapper = ws.root / "wrapper"
    wrapper.write_text(f'#!/bin/sh\necho $$ >program.pid\nexec {BIN}/dejaroc "$@"\n')
    wrapper.chmod(0o755)
    process = start(ws, "-m", "gcc", "--dejaroc-program=./wrapper")
    wait_for((ws.state / "pid").exists)
    os.kill(int((ws.root / "program.pid").read_text()), signal.SIGKILL)
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 1 and "dejaroc ended with status -9" in output


@pytest.mark.parametrize(
    "flags, complaint",
    [
        (["--dejaroc-testsuite=absent"], "is not a directory"),
        (["--dejaroc-gdb=absent"], "the debugger absent is missing"),
        (["--dejaroc-program=absent"], "cannot find the program absent"),
        (["--dejaroc-args=--bogus"], "--bogus"),
        (["gdb.t/good.exp[icc]"], "no job gdb.t/good.exp[icc]"),
        (["-p", "xdist.plugin", "-n2"], "leave out -n"),
    ],
)
def test_a_set_up_error_is_a_usage_error(ws, flags, complaint):
    ws.add("good", 'pass "one"')
    assert complaint in run(ws, *flags, exit=4)


def test_a_list_of_jobs_runs_exactly_and_events_tell_of_each(ws):
    ws.add("good", 'pass "one"')
    ws.add("gdb.rocm/kernel", "")
    listing = ws.json("list", "--testsuite", ws.suite, "gdb.t", "gdb.rocm")
    listing["jobs"] = [listing["jobs"][0], listing["jobs"][3]]
    (ws.root / "jobs.json").write_text(json.dumps(listing))
    ws.run("--jobs-file=jobs.json", "--events=events.jsonl", "--gpu=off", toolchain="gcc,llvm", exit=3)
    started, *jobs, verdict = map(json.loads, (ws.root / "events.jsonl").read_text().splitlines())
    assert (started["event"], started["jobs"], started["run"]) == ("started", 2, ws.report()["run"])
    assert [(job["file"], job["toolchain"], job["outcome"]) for job in jobs] == [
        ("gdb.t/good.exp", "llvm", "pass"),
        ("gdb.rocm/kernel.exp", "gcc", "skip"),
    ]
    assert (verdict["event"], verdict["message"]) == ("verdict", "INCOMPLETE: nothing was tested under gcc")
    assert "lists gdb.t/good.exp [llvm], which" in ws.run("--jobs-file=jobs.json", exit=2)
    (ws.root / "jobs.json").write_text('{"format": 1, "jobs": []}')
    assert "lists no job" in ws.run("--jobs-file=jobs.json", exit=2)
