import json
import lzma
import os
import pty

import pytest
from helpers import ONCE, ROOT

A = "gdb.t/a.exp"


def entries(ws, *args):
    return ws.json("xfail", "list", *args)["entries"]


def add(ws, *args, **options):
    return ws.call("xfail", "add", *args, "--reason", "known", **options)


def test_the_default_list_judges_the_next_run(ws):
    ws.add("a", 'pass one; fail "print *p\\[0\\]"')
    ws.run(exit=1)
    add(ws, A, "--check", "print *p[0]", "--kind", "wrong", "--kind", "timeout", "--toolchain", "gcc")
    ws.run()
    (entry,) = entries(ws)
    assert entry["kinds"] == ["wrong", "timeout"] and entry["when"] == {"toolchain": "gcc"}
    ws.call("xfail", "remove", entry["id"], "--reason", "try again")
    ws.run(exit=1)
    newer, older = ws.json("xfail", "log")["versions"]
    assert (newer["reason"], newer["removed"], older["added"]) == ("try again", [entry], [entry])
    assert entries(ws, "--at", older["version"][:6]) == [entry]


def test_a_file_is_the_same_whatever_the_order_of_edits(ws):
    edits = [("gdb.t/b.exp", "--check", "z"), (A, "--check", "y"), (A, "--check", "x"), ("gdb.u/*",)]
    for folder, order in (("one", edits), ("two", edits[::-1])):
        for edit in order:
            add(ws, *edit, "--xfail", f"{folder}/list.json")
    text = (ws.root / "one/list.json").read_text()
    assert text == (ws.root / "two/list.json").read_text()
    assert [e.get("checks") for e in json.loads(text)["expected"]] == [["x", "y"], ["z"], None]
    assert entries(ws) == []


def test_removing_the_last_check_does_not_widen_the_entry(ws):
    add(ws, A, "--check", "x", "--check", "y")
    assert "- check    x" in ws.call("xfail", "remove", A, "--check", "x")
    ws.call("xfail", "remove", A, "--check", "y")
    assert entries(ws) == []


def test_a_check_with_no_name_is_not_the_whole_file(ws):
    add(ws, A, "--check", "")
    assert entries(ws)[0]["checks"] == [""]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["add", A], "--reason"),
        (["add", A, "--reason", "r", "--pattern", "("], "not a regular expression"),
        (["add", A, "--reason", "r", "--expires", "soon"], "YYYY-MM-DD"),
        (["add", A, "--reason", "r", "--kind", "odd"], "none of wrong"),
        (["add", A, "--reason", "r", "--compiler", "new"], "version range"),
        (["add", "gdb.t", "--reason", "r"], "not a test file"),
        (["remove", "gdb.t/b.exp"], "no entry for gdb.t/b.exp"),
        (["remove", A, "--check", "other"], 'lists the check "other"'),
        (["list", "--list", "other"], "not both"),
        (["list", "--at", "zz"], "no version zz"),
    ],
)
def test_a_mistake_leaves_the_file_alone(ws, args, message):
    path = ws.xfail({"file": A, "checks": ["x"]})
    before = path.read_bytes()
    assert message in ws.call("xfail", *args, "--xfail", path, exit=2)
    assert path.read_bytes() == before


def test_edits_at_the_same_time_are_all_kept(ws):
    started = [ws.start("xfail", "add", f"gdb.t/{n}.exp", "--reason", "r") for n in range(8)]
    assert [process.wait() for process in started] == [0] * 8
    assert len(entries(ws)) == 8


def test_a_file_never_changes_the_default_list(ws):
    ws.add("a", "fail two")
    add(ws, "gdb.t/other.exp")
    ws.call("xfail", "export", "--format", "json", "-o", "branch.json")
    add(ws, A, "--xfail", "branch.json")
    ws.run("--xfail", "branch.json")
    ws.run(exit=1)


def test_a_named_list_in_the_database(ws):
    ws.add("a", "fail two")
    add(ws, A, "--list", "nightly")
    ws.run("--xfail", "list=nightly")
    assert "it has nightly" in ws.run("--xfail", "list=weekly", exit=2)


def test_defaults_for_run_do_not_narrow_an_entry(ws):
    (ws.root / "dejaroc.toml").write_text('toolchain = "gcc"\nxfail = "team.json"\n')
    add(ws, A)
    assert json.loads((ws.root / "team.json").read_text())["expected"] == [{"file": A, "reason": "known"}]


class TestAccept:
    def test_every_kind_is_green_again_and_in_the_next_run(self, ws):
        ws.add_hard_cases()
        cases = (
            "bad-bytes exit-zero internal-error markup-name no-compile self-kill tcl-error timeout-cascade"
        )
        files = [f"gdb.hard/{case}.exp" for case in cases.split()] + ["--retries", 0, "-j", 4]
        ws.run(*files, exit=1)
        ws.call("xfail", "accept", "--reason", "known")
        assert all(entry.keys() & {"checks", "cause"} for entry in entries(ws))
        ws.call("report", "--xfail", "list=default")
        ws.run(*files)
        assert "Nothing to change" in ws.call("xfail", "accept", "--reason", "known")

    def test_another_error_or_toolchain_is_still_red(self, ws):
        ws.add("a", 'pass one; perror "lost (a+b) in /tmp/x[pid]/y.c:12" 0')
        ws.run(exit=1)
        ws.call("xfail", "accept", "latest", "--reason", "known")
        ws.run()
        ws.run(toolchain="llvm", exit=1)
        ws.add("a", 'pass one; perror "lost (aab) in /tmp/x/y.c:12" 0')
        ws.run(exit=1)

    def test_attempts_that_fail_differently(self, ws):
        ws.add("a", ONCE + 'fail always; fail "attach [pid]"; if {$first} {fail early} else {pass early}')
        ws.run(exit=1)
        ws.call("xfail", "accept", "--reason", "known")
        found = {(e["expect"], e.get("pattern") or e["checks"][0]) for e in entries(ws)}
        assert found == {("fail", "always"), ("fail", r"^attach \d[\d.:-]*$"), ("flaky", "early")}
        ws.call("report", "--xfail", "list=default")
        ws.run("--strict")

    def test_limits_and_dry_run(self, ws):
        ws.add("a", "fail one; fail two")
        ws.add("b", "fail three")
        ws.run("--retries", 0, toolchain="gcc,llvm", exit=1)
        assert "check    three" in ws.call("xfail", "accept", "--dry-run") and entries(ws) == []
        accept = ("xfail", "accept", "--reason", "known")
        assert "judged FAIL" in ws.call(*accept, "--signature", "wrong: two", "--toolchain", "llvm")
        ws.call(*accept, "--file", "b.exp")
        assert [(e["checks"], e["when"]["toolchain"]) for e in entries(ws)] == [
            (["two"], "llvm"),
            (["three"], "gcc"),
            (["three"], "llvm"),
        ]
        assert "no unexpected failure" in ws.call(*accept, "--signature", "crash", exit=2)

    def test_a_run_that_used_a_file_needs_it_named(self, ws):
        ws.add("a", "fail one; fail two")
        path = ws.xfail({"file": A, "checks": ["one"]})
        ws.run("--xfail", path, exit=1)
        assert "--xfail" in ws.call("xfail", "accept", "--reason", "known", exit=2)
        ws.call("xfail", "accept", "--reason", "known", "--xfail", path)
        assert [e["checks"] for e in entries(ws, "--xfail", path)] == [["one"], ["two"]]
        ws.run("--xfail", path)

    def test_a_file_gets_what_the_bundled_list_covered(self, ws):
        run = ("run", "gdb.dwarf2/no-cfa-rule.exp", "--toolchain", "gcc", "--gdb", "gdb")
        ws.call(*run)
        assert "Nothing to change" in ws.call("xfail", "accept", "--reason", "known")
        ws.call("report", "--xfail", "list=default")
        assert "other lists" in ws.call("xfail", "accept", "--reason", "known", "--xfail", "new.json")
        ws.call(*run, "--xfail", "new.json")

    def test_entries_from_a_plain_sum_fit_a_live_run(self, ws):
        ws.add_hard_cases()
        ws.run("gdb.hard/internal-error.exp", "--retries", 0, exit=1)
        (ws.root / "old.sum").write_bytes((ws.latest / "gcc/gdb.sum").read_bytes())
        ws.call("xfail", "accept", "old.sum", "--reason", "known")
        ws.run("gdb.hard/internal-error.exp")

    def test_what_no_entry_can_cure_is_said(self, ws):
        ws.add("a", "unsupported nothing")
        ws.run(exit=3)
        assert "nothing was tested" in ws.call("xfail", "accept", "--reason", "known", exit=3)

    @pytest.mark.parametrize(("answer", "count"), [(b"n\n", 0), (b"y\n", 1)])
    def test_a_terminal_is_asked_first(self, ws, answer, count):
        ws.add("a", "fail one")
        ws.run("--retries", 0, exit=1)
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        ws.start("xfail", "accept", "--reason", "known", stdin=theirs, stdout=theirs).wait(60)
        assert len(entries(ws)) == count


def test_prune_counts_only_runs_where_an_entry_applied(ws):
    ws.add("a", "pass mended; fail broken")
    ws.add("b", "pass fine")
    ws.add("c", "unsupported here")
    add(ws, A, "--check", "mended", "--check", "broken")
    for args in (["gdb.t/b.exp"], ["gdb.t/c.exp"], ["gdb.t/b.exp", "--toolchain", "llvm"]):
        add(ws, *args)
    ws.run()
    assert ws.json("xfail", "prune", "--runs", 2)["unused"] == []
    ws.run()
    ws.run(A)
    proposal = ws.json("xfail", "prune", "--runs", 2)
    assert [(u["entry"]["file"], u["checks"]) for u in proposal["unused"]] == [
        (A, ["mended"]),
        ("gdb.t/b.exp", []),
    ]
    assert proposal["undecided"] == 2 and len(entries(ws)) == 4
    ws.call("xfail", "prune", "--runs", 2, "--apply")
    assert [(e["file"], e.get("checks"), "when" in e) for e in entries(ws)] == [
        (A, ["broken"], False),
        ("gdb.t/b.exp", None, True),
        ("gdb.t/c.exp", None, False),
    ]


LINES = """# Known failures
FAIL: gdb.t/a.exp: step | next (timeout)
UNRESOLVED: gdb.t/a.exp: bt (GDB internal error)
FAIL: gdb.t/a.exp: print f (1)
flaky, expire=20990131 | FAIL: gcc.dg/x.c (test for excess errors)
XPASS: gcc.dg/y.c
"""


@pytest.mark.parametrize(
    "saved",
    [LINES.encode(), LINES.replace("\n", " \r\n\r\n").encode("utf-8-sig"), lzma.compress(LINES.encode())],
    ids=["plain", "windows", "xz"],
)
def test_import_keeps_how_each_line_ended(ws, saved):
    (ws.root / "known").write_bytes(saved)
    assert "Left out 1 line" in ws.call("xfail", "import", "known", "--board", "native-*")
    assert [(e["file"], e["checks"], e["kinds"], e["expect"], e.get("expires")) for e in entries(ws)] == [
        ("*", ["gcc.dg/x.c (test for excess errors)"], ["wrong"], "flaky", "2099-01-31"),
        (A, ["print f (1)"], ["wrong"], "fail", None),
        (A, ["step | next"], ["timeout"], "fail", None),
        (A, ["bt"], ["crash"], "fail", None),
    ]
    assert all(e["when"] == {"board": "native-*"} for e in entries(ws))
    assert "Nothing to change" in ws.call("xfail", "import", "known", "--board", "native-*")


def test_amds_list_goes_out_and_comes_back(ws):
    ws.call("xfail", "export", "--xfail", ROOT / "xfail/rocgdb.json", "-o", "amd.json")
    amd = json.loads((ws.root / "amd.json").read_text())
    assert (amd["Generic"], amd["GCC"], len(amd["LLVM"])) == ([], [], 9)
    ws.call("xfail", "import", "amd.json")
    assert ws.call("xfail", "export") == (ws.root / "amd.json").read_text()

    ws.call("xfail", "remove", "pr13961", "--xfail", "amd.json")
    assert json.loads((ws.root / "amd.json").read_text())["LLVM"] == amd["LLVM"][:-1]
    assert "holds only whole files" in add(ws, A, "--check", "x", "--xfail", "amd.json", exit=2)


def test_export_says_what_it_loses(ws):
    path = ws.xfail({"file": A, "checks": ["x"]}, {"file": "gdb.u/*"}, {"file": "b.exp", "expect": "skip"})
    warnings = ws.call("xfail", "export", "--xfail", path, "-o", "amd.json")
    assert "a.exp: widened" in warnings and warnings.count("left out") == 2
    assert json.loads((ws.root / "amd.json").read_text())["Generic"] == [A]


@pytest.mark.parametrize(
    "output, exit",
    [
        ("casts.cc:9:1: warning: a cast [-Wreinterpret-base-class]\n1 warning generated.", 0),
        ("casts.cc:9:1: warning: a cast [-Wreinterpret-base-class]\n1 warning generated.\nld: no space", 1),
        ("clang: error: unable to execute command: Killed", 1),
    ],
)
def test_the_clang_list_excuses_only_the_message_that_it_names(ws, output, exit):
    ws.add("passes", "pass one")
    ws.add("gdb.cp/casts", f'clone_output {{gdb compile failed, {output}}}\nuntested "failed to prepare"')
    ws.run("--xfail", ROOT / "xfail/clang.json", "gdb.t", "gdb.cp", toolchain="llvm", exit=exit)
