"""--reuse, --failed, --fail-fast and the order of the plan."""

import json
import shutil
import subprocess

import pytest
from helpers import ONCE, script


def ran(ws, toolchain="gcc"):
    return {
        stem for stem in ws.report().statuses(toolchain) if not ws.report().job(stem, toolchain)["reused"]
    }


def test_only_settled_cpu_jobs_are_reused_and_they_are_judged_again(ws):
    ws.add("passes", "pass a")
    ws.add("skips", "unsupported a")
    ws.add("known", "fail a")
    ws.add("fails", "fail a")
    ws.add("flakes", ONCE + "pass a; if {$first} {fail b}")
    ws.add("gdb.rocm/gpu", "unsupported a")
    xfail = ws.xfail({"file": "gdb.t/known.exp"})
    ws.run("gdb.*", "--xfail", xfail, exit=1)
    assert "(3 reused)" in ws.run("gdb.*", "--xfail", xfail, "--reuse", exit=1)
    assert ran(ws) == {"fails", "flakes", "gpu"}
    assert "PASS: gdb.t/passes.exp: a" in (ws.latest / "gcc/gdb.log").read_text()
    ws.run("gdb.t/known.exp", "--reuse", exit=1)
    assert ran(ws) == {"known"}


def test_an_edited_file_runs_with_those_that_source_it(ws):
    ws.add("base", "pass a")
    ws.add("user", "source $srcdir/$subdir/middle.exp.tcl")
    (ws.suite / "gdb.t/middle.exp.tcl").write_text("source $srcdir/$subdir/base.exp\n")
    ws.add("other", "# Like base.exp.\npass a")
    ws.add("computed", "set name base; source $srcdir/$subdir/$name.exp")
    ws.run()
    ws.add("base", "pass b")
    ws.run("--reuse")
    assert ran(ws) == {"base", "user", "computed"}


class Inputs:
    """A debugger with a library and a data directory, a compiler, a linker and a DejaGnu, all ours to change."""

    def __init__(self, ws):
        self.ws = ws
        self.tools = ws.root / "tools"
        (self.tools / "data").mkdir(parents=True)
        self.library(1)
        shutil.copytree("/usr/share/dejagnu", self.tools / "dejagnu")
        script(
            self.tools / "my-gdb",
            f'LD_PRELOAD={self.tools}/lib.so exec gdb --data-directory={self.tools}/data "$@"',
        )
        script(self.tools / "my-cc", 'exec gcc "$@"')
        script(self.tools / "ld", 'exec /usr/bin/ld "$@"')
        ws.env |= {
            "PATH": f"{self.tools}:{ws.env['PATH']}",
            "HOME": str(ws.root),
            "DEJAGNULIBS": f"{self.tools}/dejagnu",
        }
        ws.add("a", "pass a")
        self.args = []

    def library(self, version):
        code = f"int version = {version};".encode()
        subprocess.run(["gcc", "-shared", "-xc", "-", "-o", self.tools / "lib.so"], input=code, check=True)

    def append(self, name):
        with open(self.ws.root / name, "a") as file:
            file.write("# changed\n")

    def is_reused(self):
        self.ws.run("--gdb", "my-gdb", "--reuse", *self.args, toolchain="mine=my-cc")
        return not ran(self.ws, "mine")


def test_each_kind_of_input_invalidates(ws):
    inputs = Inputs(ws)
    changes = {name: lambda name=name: inputs.append(name) for name in (
        "tools/my-gdb", "tools/data/printer.py", "tools/my-cc", "tools/ld", "tools/dejagnu/utils.exp", ".dejagnurc",
        "suite/gdb.t/a.exp", "suite/gdb.t/program.c", "suite/lib/gdb.exp",
    )}  # fmt: skip
    changes |= {
        "a library of the debugger": lambda: inputs.library(2),
        "a variable": lambda: ws.env.update(HARD_ANYTHING="1"),
        "the timeout": lambda: inputs.args.extend(["--timeout", "7"]),
        "compiler flags": lambda: inputs.args.append("--cflags=-O1"),
        "runtest's arguments": lambda: inputs.args.extend(["--", "SOME=thing"]),
    }
    assert not inputs.is_reused()
    for what, change in changes.items():
        change()
        assert not inputs.is_reused(), what
    (ws.suite / "lib/gdb.exp").touch()
    ws.add("unrelated.exp.d/x", "pass a").unlink()
    ws.env |= {"GITHUB_RUN_ID": "2", "OLDPWD": "/"}
    assert inputs.is_reused()


def test_a_file_that_changes_during_its_run_is_not_trusted(ws):
    ws.add("a", "exec touch $srcdir/lib/gdb.exp; pass a")
    ws.run("--reuse")
    ws.run("--reuse")
    assert ran(ws) == {"a"}


def test_what_lies_outside_the_suite_is_hashed_or_doubted(ws):
    (ws.root / "helper.tcl").write_text("pass a\n")
    (ws.root / "include").mkdir()
    ws.add("outside", "set top $env(HARD_STATE)/..; source $top/helper.tcl")
    ws.add("plain", "pass a")
    ws.add("gdb.rocm/host", "# dejaroc: host-only\npass a")
    args = ("gdb.*", "--reuse", f"--cflags=-I{ws.root}/include")
    ws.run(*args)
    ws.run(*args)
    assert ran(ws) == {"outside", "host"}
    (ws.root / "include/new.h").touch()
    ws.run(*args)
    assert ran(ws) == {"outside", "host", "plain"}


def test_a_failure_found_on_resuming_ends_the_reuse_of_an_earlier_pass(ws):
    ws.add("a", "if {[file exists $env(HARD_STATE)/broken]} {fail a} else {pass a}")
    ws.run()
    (ws.state / "broken").touch()
    ws.run("--deadline", 0.001, exit=3)
    ws.call("run", "--resume", "latest", exit=1)
    ws.run("--reuse", exit=1)


@pytest.fixture
def mixed(ws):
    ws.add("long", "after 700; pass a")
    ws.add("short", "pass a" + "\n# looks long" * 500)
    ws.add("z-fails", 'if {$CC_FOR_TARGET eq "gcc"} {fail a} else {pass a}')
    return ws


def test_the_history_file_alone_puts_failures_first_and_then_the_longest(mixed):
    def order():
        return sorted(
            mixed.report().statuses(), key=lambda stem: mixed.report().job(stem)["attempts"][0]["started"]
        )

    mixed.run("-j", 1, "--history", "cache/history.json", exit=1)
    assert order()[0] == "short"
    shutil.rmtree(mixed.root / ".dejaroc")
    # No test rests on what the clock measured.
    path = mixed.root / "cache/history.json"
    history = json.loads(path.read_text())
    for job in history["jobs"]:
        assert job["seconds"] >= (0.7 if job["file"] == "gdb.t/long.exp" else 0)
        job["seconds"] = 9 if job["file"] == "gdb.t/long.exp" else 1
    path.write_text(json.dumps(history))
    mixed.run("-j", 1, "--history", "cache/history.json", exit=1)
    assert order() == ["z-fails", "long", "short"]


def test_a_damaged_history_file_is_named_and_kept(mixed):
    (mixed.root / "history.json").write_text("<html>")
    assert "history.json is not valid JSON" in mixed.run("gdb.t/short.exp", "--history", "history.json")
    assert (mixed.root / "history.json").read_text() == "<html>"


def test_failed_selects_jobs_and_fail_fast_stops_at_one(mixed):
    mixed.run(toolchain="gcc,llvm", exit=1)
    mixed.run("--failed", "latest", toolchain="gcc,llvm", exit=1)
    assert [(job["file"], job["toolchain"]) for job in mixed.report()["jobs"]] == [
        ("gdb.t/z-fails.exp", "gcc")
    ]
    assert "--fail-fast" in mixed.run("--fail-fast", "-j", 1, exit=1)
    assert mixed.report().statuses() == {"long": "not-run", "short": "not-run", "z-fails": "failed"}


def test_what_a_variable_or_a_board_leads_to_is_not_taken_on_trust(ws):
    ws.add("a", "pass a")
    header = ws.root / "include/value.h"
    header.parent.mkdir()
    header.touch()
    variables = {"CPATH": str(header.parent)}
    ws.run(env=variables)
    ws.run("--reuse", env=variables)
    assert ws.report().job("a")["reused"]
    header.write_text("#error changed\n")
    ws.run("--reuse", env=variables)
    assert not ws.report().job("a")["reused"]
    (ws.root / "init.exp").write_text("set GDB gdb\n")
    assert "sets a debugger of its own" in ws.run("--reuse", env={"DEJAGNU": str(ws.root / "init.exp")})
