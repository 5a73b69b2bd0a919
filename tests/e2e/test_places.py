"""What a failure or a skip records: its line, its pattern and its exchange, and what is folded under it."""

import random
import re

import pytest
from helpers import Workspace, script


@pytest.fixture(params=["bundled", "gdb"])
def any_ws(request, ws):
    """With the bundled library, and with GDB's own."""
    if request.param == "bundled":
        yield ws
        return
    suite = request.getfixturevalue("gdb_suite")
    top = ws.root / "own"
    (top / "gdb").mkdir(parents=True)
    for name in ("config.guess", "config.sub"):
        (top / name).symlink_to(suite.parents[1] / name)
    workspace = Workspace(top, top / "gdb/testsuite", suite)
    yield workspace
    workspace.close()


def failures_of(ws, text, *args):
    path = ws.add("a", text)
    ws.run("gdb.t", "--retries", 0, *args, exit=1)
    return path.read_text().split("\n"), ws.report().job("a")["failures"]


def marked(lines, mark, file="a.exp"):
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f";# {mark}"))
    return f"gdb.t/{file}:{number}"


def nested_script(draw, lines, procs, depth):
    """Every check has the same text. Each is told its true line through a variable."""
    for _ in range(draw.randint(1, 3)):
        choice = draw.randrange(9 if depth else 3)
        if choice == 0:
            lines += ["set unused [list a \\", "    b \\", "    c]", "", '# fail "$::at"']
        elif choice == 1:
            lines.append(f'set ::at {len(lines) + 1}; fail "$::at"')
        elif choice == 2:
            lines += [f"set ::at {len(lines) + 2}", "fail \\", '    "$::at"']
        elif choice == 3 and procs:
            lines.append(draw.choice(procs))
        else:
            opening = ["with_test_prefix p", "foreach_with_prefix v {1}", "foreach v {1}", "if {1}"]
            lines.append(draw.choice([*opening, "save_vars {::timeout}", "eval", "mine"]) + " {")
            nested_script(draw, lines, procs, depth - 1)
            lines.append("}")


@pytest.mark.parametrize("seed", [1, 2])
def test_of_many_equal_checks_most_get_their_own_line_and_none_gets_anothers(any_ws, seed):
    draw = random.Random(seed)
    lines = ["proc mine {body} { uplevel 1 $body }"]
    lines.append("proc prefixed {name words body} { proc $name $words [list with_test_prefix $name $body] }")
    procs = []
    for number in range(6):
        lines.append(f"{draw.choice(['proc', 'prefixed'])} p{number} {{}} {{")
        nested_script(draw, lines, procs[:1], 2)
        lines.append("}")
        procs.append(f"p{number}")
    lines += procs
    for _ in range(6):
        nested_script(draw, lines, procs[:2], 3)
    _, failures = failures_of(any_ws, "\n".join(lines))
    assert len(failures) > 30
    found = [failure["inner_place"] or failure["place"] for failure in failures]
    truth = [f"gdb.t/a.exp:{failure['check'].split()[-1]}" for failure in failures]
    missed = [place for place, true in zip(found, truth, strict=True) if place != true]
    assert len(missed) < len(failures) / 5
    # It is the line that led there, or none.
    assert not [place for place in missed if place and "fail" in lines[int(place.split(":")[1]) - 1]]


def test_a_check_in_a_proc_or_a_sourced_file_has_both_lines(any_ws):
    shared = any_ws.suite / "gdb.t/shared.tcl"
    shared.parent.mkdir()
    shared.write_bytes(b"# CRLF\r\nwith_test_prefix x {\r\n\r\n  fail sourced\r\n}\r\n")
    lines, failures = failures_of(
        any_ws,
        """
        proc own {} {
            with_test_prefix inner {
                fail deep ;# deep
            }
        }
        with_test_prefix outer {
            own ;# call
        }
        source $srcdir/$subdir/shared.tcl ;# source
        """,
    )
    assert [(f["place"], f["inner_place"]) for f in failures] == [
        (marked(lines, "call"), marked(lines, "deep")),
        (marked(lines, "source"), "gdb.t/shared.tcl:4"),
    ]


def test_the_pattern_of_each_kind_of_check(any_ws):
    lines, failures = failures_of(
        any_ws,
        r"""
        gdb_start
        set want 8
        gdb_test "print 1" " = $want" ;# test
        gdb_test_no_output "print 2" ;# silent
        gdb_test_multiple "print 3" "" {
            -re -wrap " = $want" { pass $gdb_test_name }
            -re "nine\r\n$gdb_prompt $" { pass $gdb_test_name }
            -re "ten" { fail $gdb_test_name }
        }
        gdb_test_multiple "print 4" "" {
            -re " = $want" { pass $gdb_test_name }
            -re "$gdb_prompt $" {
                fail $gdb_test_name ;# arm
            }
        }
        gdb_assert {$want == 7} "seven" ;# assert
        fail plain ;# plain
        """,
    )
    assert [(f["place"], f["pattern"] or "") for f in failures] == [
        (marked(lines, "test"), " = 8"),
        (marked(lines, "silent"), "(no output)"),
        ("gdb.t/a.exp:6", " = 8\nnine"),
        (marked(lines, "arm"), " = 8"),
        (marked(lines, "assert"), "$want == 7"),
        (marked(lines, "plain"), ""),
    ]


def test_the_lookup_runs_nothing_and_leaves_nothing(ws):
    _, failures = failures_of(
        ws,
        """
        gdb_start
        set calls 0
        set seen(1) one
        gdb_test_multiple "print 1" "" {
            -re "never $seen([incr calls])" { pass $gdb_test_name }
            -re "never [incr calls] $calls" { pass $gdb_test_name }
            -re "$gdb_prompt $" {}
        }
        unset seen
        catch {error mine mine MINE}
        fail late
        gdb_assert {$calls == 2 && $errorInfo eq "mine" && $errorCode eq "MINE"} untouched
        """,
    )
    assert [f["check"] for f in failures] == ["late"]
    assert "never [incr calls]" in failures[0]["pattern"]


def test_an_error_shows_its_exchange_and_the_next_check_is_folded(any_ws):
    lines, failures = failures_of(
        any_ws,
        """
        gdb_start
        set seen 0
        gdb_test_multiple "print 4242" "" {
            -re "No breakpoints" { set seen 1 }
            -re "$gdb_prompt $" {}
        }
        if {!$seen} { perror "not deleted" } ;# error
        gdb_test "print 7777" " = 7777" innocent
        perror again
        gdb_test "print 1" " = 2" guilty
        """,
    )
    error, innocent, _, guilty = failures
    assert (error["place"], error["pattern"]) == (marked(lines, "error"), "No breakpoints")
    assert (error["command"], error["detail"]) == ("print 4242", "$1 = 4242")
    assert innocent["follows"] and "7777" not in str(innocent)
    assert not guilty["follows"] and guilty["detail"] == "$3 = 1"


def test_tcl_errors_and_failed_compiles_have_lines(any_ws):
    (any_ws.root / "bad.c").write_text("int main(\n")
    lines, failures = failures_of(
        any_ws,
        f"""
        gdb_compile {any_ws.root}/bad.c [standard_output_file bad] executable debug ;# compile
        untested "failed to compile"
        proc own {{}} {{
            foreach_with_prefix n {{1}} {{
                set long [list {"word " * 40} \\
                    more]
                lindex {"{a} " * 50} [set missing] ;# error
            }}
        }}
        with_test_prefix outer {{
            own ;# call
        }}
        """,
    )
    assert [(f["kind"], f["place"], f["inner_place"] or "") for f in failures] == [
        ("build", marked(lines, "compile"), ""),
        ("error", marked(lines, "call"), marked(lines, "error")),
    ]


def test_what_follows_from_the_programs_exit_is_folded(any_ws):
    _, failures = failures_of(
        any_ws,
        """
        gdb_start
        gdb_test "file /bin/true" ".*"
        gdb_test "run" "Breakpoint 1.*" exits
        gdb_test "next" "a line" steps
        gdb_test "backtrace" "main.*" unwinds
        gdb_test "print 1" " = 2" counts
        """,
    )
    assert {f["check"]: f["follows"] for f in failures} == {
        "exits": False,
        "steps": True,
        "unwinds": True,
        "counts": False,
    }


@pytest.mark.parametrize("any_ws", ["gdb"], indirect=True)
def test_an_mi_failure_has_the_reply_and_not_the_logged_pattern(any_ws):
    lines, (live,) = failures_of(
        any_ws,
        r"""
        load_lib mi-support.exp
        set MIFLAGS "-i=mi"
        mi_gdb_start
        mi_gdb_test "-stack-list-frames" "\\^done.*" frames ;# mi
        """,
    )
    assert (live["place"], live["pattern"]) == (marked(lines, "mi"), r"\^done.*")
    any_ws.call("import", next(any_ws.latest.glob("gcc/*/gdb.t/a/1/gdb.sum")), exit=None)
    (imported,) = any_ws.json("report", "latest", exit=None)["jobs"][0]["failures"]
    for failure in (live, imported):
        assert failure["command"] == "-stack-list-frames"
        assert re.fullmatch(r'\^error,msg="[^\n]*"', failure["detail"])


def test_each_kind_of_skip_has_its_line(any_ws):
    texts = {
        "bare": "if {0} { return }\nif {1} {\n  return ;# here\n}\nreturn",
        "prefixed": "with_test_prefix p {\n  if {0} {\n    return\n  }\n  return ;# here\n}",
        "in-proc": "proc run {} {\n  if {1} { return } ;# here\n  pass never\n}\nrun",
        "said": "if {1} {\n  unsupported no ;# here\n  return\n}",
        "empty": "set nothing [istarget none]",
    }
    for name, text in texts.items():
        any_ws.add(name, text)
    any_ws.run("gdb.t", exit=None)
    for name, text in texts.items():
        place = marked(text.split("\n"), "here", f"{name}.exp") if ";# here" in text else None
        assert any_ws.report().job(name)["skip_place"] == place


def test_a_failed_probe_gives_its_error_also_from_the_cache(ws):
    tool = script(
        ws.root / "tool", 'echo asked >> "$HARD_STATE/asked"; echo "tool: error: no licence"; exit 1'
    )
    probe = f"""
        gdb_caching_proc has_tool {{}} {{ expr {{[lindex [remote_exec host {tool}] 0] == 0}} }}
        gdb_caching_proc has_both {{}} {{ has_tool }}
        proc never {{}} {{ return 0 }}
        """
    skips = {
        "a": "require has_tool",
        "b": "require has_tool",
        "c": "if {![has_both]} { return }",
        "d": "require has_both",
        "other": "require !has_tool never",
        "later": "require !has_tool\n        if {![never]} { return }",
    }
    for name, skip in skips.items():
        ws.add(name, probe + skip)
    ws.run("gdb.t", "-j", 1, exit=None)
    # Twice by the first file, and twice more when its skip is confirmed.
    assert (ws.state / "asked").read_text().count("asked") == 4
    for name in skips:
        job = ws.report().job(name)
        assert job["skip_cause"] == ("tool: error: no licence" if len(name) == 1 else None)
        assert job["skip_place"] == f"gdb.t/{name}.exp:{6 if name == 'later' else 5}"


def test_what_follows_is_counted_under_the_failure_that_it_follows(ws):
    ws.add("a", 'gdb_start; gdb_test "print 1" " = 2" first; pass between; perror boom; fail second')
    output = ws.run("gdb.t", "--retries", 0, exit=1).split("FAILED")[1]
    assert output.index("wrong: first") < output.index("error: boom") < output.index("and 1 failure after it")
