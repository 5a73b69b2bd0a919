"""dejaroc stress, and --changed."""

import subprocess

# Each try takes the next number, also while others run.
NUMBER = "for {set n 0} {[catch {close [open $env(HARD_STATE)/$n {WRONLY CREAT EXCL}]}]} {incr n} {}\n"


def stress(ws, *args):
    return ("stress", "--testsuite", ws.suite, "--toolchain", "gcc", *args)


def test_a_sound_test_passes_in_every_mode_and_leaves_nothing(ws):
    ws.add("a", NUMBER + 'gdb_start; gdb_test "print 1" " = 1"')
    assert "PASS: 1 check came out the same, in 2 tries in each of 4 modes" in ws.call(
        *stress(ws, "a", "-n", 2)
    )
    assert len(list(ws.state.iterdir())) == 8
    assert not (ws.root / ".dejaroc/runs").exists() and not list((ws.root / "tmp").iterdir())


def test_a_race_has_its_rate_and_both_replies_and_shows_in_flaky(ws):
    ws.add("a", NUMBER + 'gdb_start; gdb_test "print [expr {$n % 4 == 1}]" " = 0" value; pass after')
    (check,) = ws.json(*stress(ws, "a", "-n", 8, "--mode", "plain"), exit=1)["checks"]
    wanted = {
        "file": "gdb.t/a.exp",
        "toolchain": "gcc",
        "check": "value",
        "mode": "plain",
        "failed": 2,
        "of": 8,
    }
    assert check.items() >= (wanted | {"failing_reply": "$1 = 1", "passing_reply": "$1 = 0"}).items()
    assert check["interval"][0] < 0.25 < check["interval"][1]
    assert "FAIL: gdb.t/a.exp: value" in (ws.root / check["log"]).read_text()
    (job,) = ws.json("flaky")["jobs"]
    assert (job["file"], job["flakes"], job["runs"]) == ("gdb.t/a.exp", 2, 8)
    assert "passed on attempt 2" in ws.call("report", job["last_run"])


def test_short_and_long_reads_each_bring_out_their_own_race(ws):
    body = """
        spawn sh -c {stty -echo; read go; printf 12; sleep 0.%s; printf 34; sleep 60}
        after 100; send go\\n
        expect -re {\\d+} { gdb_assert {%s} digits }
    """
    ws.add("short", body % ("3", '$expect_out(0,string) ne "1"'))
    ws.add("long", "gdb_assert {![info exists env(READMORE)]} more")
    checks = ws.json(*stress(ws, "gdb.t", "-n", 2, "--mode", "plain,read1,readmore"), exit=1)["checks"]
    assert {(c["check"], c["mode"], c["failed"]) for c in checks} == {
        ("digits", "read1", 2),
        ("more", "readmore", 2),
    }


def test_a_check_that_varies_without_failing_counts_too(ws):
    ws.add("a", NUMBER + "pass first; if {$n == 1} { kfail bug/1 known } else { pass known; pass last }")
    printed = ws.call(*stress(ws, "a", "-n", 3, "--mode", "plain"), exit=1)
    assert "KFAIL in place of PASS: known" in printed and "absent in place of PASS: last" in printed


def test_a_test_that_always_fails_is_no_flake_and_one_that_skips_is_no_pass(ws):
    ws.add("fails", "fail steady")
    ws.add("skips", "unsupported no")
    assert "always wrong: steady" in ws.call(*stress(ws, "fails", "-n", 2, "--mode", "load"), exit=1)
    assert ws.json("flaky")["jobs"] == []
    assert "nothing was tested" in ws.call(*stress(ws, "skips", "-n", 1, "--mode", "plain"), exit=3)
    assert "name the tests" in ws.call(*stress(ws), exit=2)


def test_changed_takes_the_tests_that_use_an_edited_file(ws):
    def git(*words):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words], cwd=ws.suite, check=True
        )

    def changed(*ref):
        jobs = ws.json("list", "--testsuite", ws.suite, "--toolchain", "gcc", "--changed", *ref)["jobs"]
        return sorted(job["file"][6:-4] for job in jobs)

    files = {
        "gdb.t/own.exp": "standard_testfile; pass a",
        "gdb.t/own.c": '#include "deep.h"',
        "gdb.t/deep.h": "",
        "gdb.t/named.exp": "standard_testfile own.c",
        "gdb.t/library.exp": "load_lib outer.exp",
        "gdb.t/other.exp": "# like own.c",
        "lib/outer.exp": "load_lib inner.exp",
        "lib/inner.exp": "",
    }
    for name, text in files.items():
        (ws.suite / name).parent.mkdir(exist_ok=True)
        (ws.suite / name).write_text(text + "\n")
    assert "cannot ask git" in ws.run("--changed", exit=2)
    git("init", "-q", "-b", "main")
    git("add", ".")
    git("commit", "-qm", "start")
    assert "selects nothing" in ws.run("--changed", exit=2)
    git("checkout", "-qb", "topic")
    (ws.suite / "gdb.t/deep.h").write_text("int i;")
    assert changed() == ["named", "own"]
    git("commit", "-qam", "edit")
    ws.add("new", "pass a")
    assert changed() == ["new"] and changed("main") == ["named", "new", "own"]
    ws.run("--changed")
    assert ws.report().statuses() == {"new": "passed"}
    assert "1 check came out the same" in ws.call(*stress(ws, "--changed", "-n", 1, "--mode", "plain"))
    (ws.suite / "lib/inner.exp").write_text("set x 1")
    assert changed() == ["library", "new"]
    (ws.suite / "lib/gdb-checks.exp").write_text("")
    assert len(changed()) == 5
