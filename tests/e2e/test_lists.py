"""What lists tell their keepers, and lists as other projects write them."""

import json

import pytest

A = "gdb.t/a.exp"


def files(ws, *args):
    return [entry["file"] for entry in ws.json("xfail", "list", *args)["entries"]]


def write_sum(ws, *lines):
    failed = sum(line.startswith("FAIL") for line in lines)
    summary = ["", "\t\t=== gcc Summary ===", "", f"# of unexpected failures\t{failed}", ""]
    (ws.root / "gcc.sum").write_text("\n".join(["\t\t=== gcc tests ===", *lines, *summary]))


def test_a_file_and_a_stored_list_of_one_name_stay_apart(ws):
    ws.add("a", "pass one; fail two")
    ws.call("xfail", "add", "gdb.t/other.exp", "--reason", "reviewed", "--list", "test")
    scratch = ws.xfail({"file": "*"})
    ws.run("--xfail", scratch)
    ws.call("xfail", "add", "gdb.t/more.exp", "--reason", "trying", "--xfail", scratch)
    assert files(ws, "--list", "test") == ["gdb.t/other.exp"]
    assert [v["reason"] for v in ws.json("xfail", "log", "--list", "test")["versions"]] == ["reviewed"]
    newer, older = ws.json("xfail", "log", "--xfail", scratch)["versions"]
    assert (newer["reason"], older["reason"]) == ("trying", "read from xfail.json")
    assert files(ws, "--xfail", scratch, "--at", older["version"]) == ["*"]
    scratch.unlink()
    assert ws.json("report", "latest")["verdict"] == "pass"
    assert ws.json("report", "latest", "--xfail", "list=test", exit=1)["verdict"] == "fail"


def test_a_repeated_key_leaves_the_file_alone(ws):
    text = '{"GCC": ["gdb.t/one.exp"],\r\n "LLVM": [],\r\n "GCC": ["gdb.t/two.exp"]}'
    (ws.root / "amd.json").write_text(text)
    said = ws.call("xfail", "remove", "two", "--xfail", "amd.json", exit=2)
    assert 'amd.json repeats the key "GCC" at line 3' in said
    assert (ws.root / "amd.json").read_bytes() == text.encode()


def test_entries_without_a_file_are_named(ws):
    ws.add("a", "pass one")
    known = ws.xfail(
        *({"file": file, "expect": "flaky"} for file in (A, "gdb.t/*", "gdb.t/old.exp", "gdb.gone/*")),
        {"file": "gdb.t/new.exp", "when": {"debugger": ">99"}},
    )
    named = "has no file for the expectations of gdb.gone/*, gdb.t/old.exp."
    assert "has no file" not in ws.call("xfail", "list", "--xfail", known)
    assert "gdb.t/new.exp, " in ws.call("xfail", "list", "--xfail", known, "--testsuite", ws.suite)
    assert named in ws.run("--xfail", known)
    assert named in ws.call("report", "latest")
    assert "has no file" not in ws.call("report", "latest", "--xfail", "list=default")
    missing = ws.json("xfail", "prune", "--xfail", known)["missing_files"]
    assert missing == ["gdb.gone/*", "gdb.t/new.exp", "gdb.t/old.exp"]
    assert "of gdb.t/typo.exp." in ws.call(
        "xfail", "add", "gdb.t/typo.exp", "--reason", "r", "--xfail", known
    )


def test_each_report_says_how_an_entry_missed(ws):
    ws.add("a", 'fail "print x"')
    known = ws.xfail({"file": A, "checks": ["print\u00a0x"]})
    said = "which differs in a non-breaking or invisible space"
    assert said in ws.run("--xfail", known, "--out", "out", exit=1)
    assert said in ws.call("report", "out", "--format", "markdown", exit=1)
    assert said in ws.json("report", "out", exit=1)["jobs"][0]["failures"][0]["near_miss"]
    for name in ("index.html", "junit.xml"):
        assert said in (ws.root / "out" / name).read_text()


def test_an_entry_for_the_first_line_of_a_name_is_not_pruned_until_it_is_fixed(ws):
    ws.add("a", r'pass one; fail "two\nlines"')
    known = ws.xfail({"file": A, "checks": ["two"]})
    ws.run("--xfail", known)
    ws.call("xfail", "prune", "--xfail", known, "--runs", 1, "--apply")
    assert files(ws, "--xfail", known) == [A]
    ws.add("a", r'pass one; pass "two\nlines"')
    ws.run("--xfail", known)
    assert ws.report()["jobs"][0]["status"] == "fixed"
    ws.call("xfail", "prune", "--xfail", known, "--runs", 1, "--apply")
    assert files(ws, "--xfail", known) == []


def test_an_empty_prefix_does_not_excuse_everything(ws):
    (ws.root / "allowed").write_text("FAIL: gcc.dg/a.c\nFAIL: \n")
    said = ws.call("xfail", "import", "allowed", "--dialect", "prefix", exit=2)
    assert "line 2: it has no name" in said


def test_prune_says_what_it_waits_for(ws):
    ws.add("a", "fail mended; fail broken")
    ws.add("b", "fail mended")
    known = ws.xfail(
        {"file": A, "checks": ["broken", "mended"]}, {"file": "gdb.t/b.exp"}, {"file": "gdb.u/*"}
    )
    ws.run("--xfail", known)
    ws.add("a", "pass mended; fail broken")
    ws.add("b", "pass mended")
    ws.run("--xfail", known)
    waiting = ws.json("xfail", "prune", "--xfail", known)["waiting"]
    assert [(w["entry"]["file"], w["checks"], w["quiet_runs"]) for w in waiting] == [
        (A, ["mended"], 1),
        ("gdb.t/b.exp", [], 1),
        ("gdb.u/*", [], 0),
    ]
    said = ws.call("xfail", "prune", "--xfail", known)
    assert "--runs N" in said and "in the last 1 run, and needs 9 more" in said
    ws.call("xfail", "prune", "--xfail", known, "--runs", 1, "--apply")
    assert [e.get("checks") for e in json.loads(known.read_text())["expected"]] == [["broken"], None]


def test_a_manifest_matches_what_it_matches_in_gcc(ws):
    (ws.root / "lists").mkdir()
    (ws.root / "lists/base").write_text(
        "Running gcc:gcc.dg/dg.exp ...\n"
        "flaky | FAIL: gcc.dg/spaced.c -O2  execution test\n"
        "FAIL: gcc.dg/spaced.c -O2  execution test\n"
        "FAIL: gcc.dg/removed.c execution test\n"
        "expire=20120101 | FAIL: gcc.dg/expired.c execution test\n"
        "FAIL: gcc.dg/elsewhere.c execution test\n"
    )
    (ws.root / "lists/top").write_text(
        "\t\t=== gcc tests ===\n# A comment\n@include base\n@remove FAIL: gcc.dg/removed.c execution test\n"
        "\t\t=== Results Summary ===\n"
    )
    assert "expire= has passed, the first at line 5 of lists/base" in ws.call("xfail", "import", "lists/top")
    assert [e["expect"] for e in ws.json("xfail", "list")["entries"]] == ["fail", "flaky"]
    write_sum(
        ws,
        "Running /src/gcc/testsuite/gcc.dg/dg.exp ...",
        "FAIL: gcc.dg/spaced.c   -O2  execution test",
        "FAIL: gcc.dg/removed.c execution test",
        "FAIL: gcc.dg/expired.c execution test",
        "Running /src/gcc/testsuite/gcc.dg/other.exp ...",
        "FAIL: gcc.dg/elsewhere.c execution test",
    )
    jobs = ws.json("report", "gcc.sum", exit=1)["jobs"]
    assert [[f["expected"] for f in job["failures"]] for job in jobs] == [[True, False, False], [False]]


def test_a_manifest_with_a_summary_line_keeps_its_attributes(ws):
    (ws.root / "made").write_text(
        "\t\t=== gcc tests ===\n\nRunning gcc:gcc.dg/dg.exp ...\nFAIL: gcc.dg/a.c execution test\n"
        "flaky | FAIL: gcc.dg/b.c execution test\n\n\t\t=== Results Summary ===\n"
    )
    ws.call("xfail", "import", "made")
    entries = ws.json("xfail", "list")["entries"]
    assert [(e["file"], e["expect"]) for e in entries] == [
        ("gcc.dg/dg.exp", "fail"),
        ("gcc.dg/dg.exp", "flaky"),
    ]


def test_an_allowlist_needs_its_dialect(ws):
    (ws.root / "common.log").write_text("#\n# Why.\n#\nFAIL: gcc.dg/x.c\nXPASS: gcc.dg/y.c\n")
    write_sum(ws, "Running /src/testsuite/gcc.dg/dg.exp ...", "FAIL: gcc.dg/x.c   -O1  execution test")
    assert "line 4: it names only a test's source" in ws.call("xfail", "import", "common.log", exit=2)
    assert "dejaroc xfail import" in ws.call("report", "gcc.sum", "--xfail", "common.log", exit=2)
    ws.call("xfail", "import", "common.log", "--dialect", "prefix")
    ws.call("report", "gcc.sum")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("@include top", "includes itself"),
        ("@include gone", "gone"),
        ("@remove FAIL: b", "no earlier line"),
    ],
)
def test_a_broken_manifest_is_refused(ws, line, message):
    (ws.root / "top").write_text(f"FAIL: a\n{line}\n")
    said = ws.call("xfail", "import", "top", exit=2)
    assert "top: line 2: " in said and message in said
    assert files(ws) == []
