"""Ways in which a run could be green although its tests did not run."""

import json
import resource
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ONCE, script

BAD = "$srcdir/gdb.t/bad.c [standard_output_file program] executable"
GOOD = "$srcdir/gdb.t/good.c [standard_output_file program] executable"

LOST_BUILDS = {
    "direct": f'if {{[target_compile {BAD} debug] ne ""}} {{ untested "no program"; return }}',
    "direct-silent": f'pass first; if {{[target_compile {BAD} debug] ne ""}} return',
    "quiet-silent": f'pass first; if {{[gdb_compile {BAD} {{debug quiet}}] ne ""}} return; pass second',
    "quiet-untested": "if {[build_executable a.exp bad bad.c {nodebug quiet}]} return; pass a",
    "exec": "pass a; if {[catch {exec $CC_FOR_TARGET $srcdir/gdb.t/bad.c -o [standard_output_file p]}]} return",
    "remote-exec": 'pass a; remote_exec host "$CC_FOR_TARGET $srcdir/gdb.t/bad.c -o [standard_output_file p]"',
    "no-output-named": "pass a; if {[catch {exec $CC_FOR_TARGET -c $srcdir/gdb.t/bad.c}]} return",
    "through-a-shell": 'pass a; remote_exec host sh [list -c "$CC_FOR_TARGET $srcdir/gdb.t/bad.c -o p"]',
    "unrolled": "proc one {s} {if {[build_executable untried p $s debug]} return; pass $s}; one bad.c; one good.c",
    "stale-product": """foreach name {good bad} {
        if {[target_compile $srcdir/gdb.t/$name.c [standard_output_file p] executable debug] ne ""} continue
        pass $name
    }""",
    "loud-loop": """foreach name {bad good} {
        if {[gdb_compile $srcdir/gdb.t/$name.c [standard_output_file p] executable debug] ne ""} continue
        pass $name
    }""",
    "quiet-loop": """foreach name {bad good} {
        if {[gdb_compile $srcdir/gdb.t/$name.c [standard_output_file p] executable quiet] ne ""} continue
        pass $name
    }""",
    "prefixed-loop": """foreach_with_prefix name {good bad good} {
        if {[gdb_compile $srcdir/gdb.t/$name.c [standard_output_file p] executable quiet] ne ""} continue
        pass $name
    }""",
}
TRIALS = {
    "probe": f'pass a; if {{[gdb_compile {BAD} quiet] ne ""}} {{ unsupported "no such flag"; return }}',
    "fallback": f'if {{[gdb_compile {BAD} debug] ne ""}} {{ gdb_compile {GOOD} debug }}; pass a',
    "first-that-works": """foreach flag {-DA -DB -Dnothing=0} {
        if {[gdb_compile $srcdir/gdb.t/bad.c [standard_output_file p] executable "quiet additional_flags=$flag"] eq ""} break
    }
    pass a""",
    "optional": f"set has_it [gdb_compile {BAD} quiet]; gdb_compile $srcdir/gdb.t/good.c [standard_output_file o] object debug; pass a",
    "known": f'if {{[gdb_compile {BAD} debug] ne ""}} {{ xfail "old compiler" }}',
}


def add_sources(ws):
    ws.add("clean", "pass a")
    (ws.suite / "gdb.t/bad.c").write_text("int main(void) { return nothing; }\n")
    (ws.suite / "gdb.t/good.c").write_text("int main(void) { return 0; }\n")


def test_a_failed_compile_is_a_failure_unless_it_was_a_trial(ws):
    add_sources(ws)
    for name, body in (LOST_BUILDS | TRIALS).items():
        ws.add(name, body)
    ws.run("--retries", 0, exit=1)
    report = ws.report()
    kinds = {name: [f["kind"] for f in report.job(name)["failures"]] for name in LOST_BUILDS | TRIALS}
    assert kinds == {name: ["build"] for name in LOST_BUILDS} | {name: [] for name in TRIALS}
    assert all("nothing" in report.job(name)["failures"][0]["cause"] for name in LOST_BUILDS)


def broken_compiler(ws, condition):
    body = f'if {condition}; then echo "cc1: error: No space left on device" >&2; exit 1; fi\nexec gcc "$@"'
    return f"gcc={script(ws.root / 'cc', 'case $* in *--version*) exec gcc $*;; esac; ' + body)}:g++:gfortran"


@pytest.mark.parametrize(
    "guard",
    ["require is_x86_64_m64_target", f'if {{[gdb_compile {GOOD} quiet] ne ""}} {{ unsupported no; return }}'],
    ids=["cached", "the-file's-own"],
)
def test_one_hiccup_in_a_probe_hides_no_failure(ws, guard):
    add_sources(ws)
    for name in "ab":
        ws.add(name, f'{guard}; fail "a real bug"')
    (ws.state / "once").touch()
    toolchain = broken_compiler(ws, f'case $* in *" -o "*) rm {ws.state}/once 2>/dev/null;; *) false;; esac')
    ws.run("-j1", toolchain=toolchain, exit=1)
    assert not (ws.state / "once").exists()
    assert ws.report().statuses() == {"a": "failed", "b": "failed", "clean": "passed"}


def test_a_skip_is_asked_twice_unless_the_last_run_had_it(ws):
    ws.add("a", f"exec echo >> {ws.state}/runs; pass a; unsupported b")
    history = ws.root / "history.json"
    ws.run("--history", history)
    assert len((ws.state / "runs").read_text()) == 2
    assert len(ws.report().job("a")["attempts"]) == 1
    ws.run()
    ws.run("--history", history, "--db", "other.sqlite")
    assert len((ws.state / "runs").read_text()) == 4


def test_so_is_a_file_that_gives_up_with_only_a_warning(ws):
    ws.add("hiccup", ONCE + 'pass one; if {$first} { warning "no core file"; return }; pass two')
    ws.add("steady", 'pass one; warning "no [clock clicks] [file tempfile name] $name"; pass two')
    assert "PASS: 4 checks passed" in ws.run("gdb.t")
    assert ws.report().statuses() == {"hiccup": "passed", "steady": "passed"}


def test_the_second_asking_is_kept_if_it_says_more(ws):
    ws.add("further", ONCE + "unsupported x; pass a; if {$first} return; pass b")
    ws.add("crashes", ONCE + 'unsupported x; pass a; if {!$first} { fail "b (GDB internal error)" }')
    ws.add(
        "loop", ONCE + 'foreach n {1 2 3} { if {$first || $n == 3} { unsupported "no $n"; return }; fail $n }'
    )
    ws.run("--retries", 0, exit=1)
    assert ws.report().statuses() == {"further": "passed", "crashes": "failed", "loop": "failed"}
    assert ws.report().job("further")["checks"]["PASS"] == 2


def test_a_dead_cxx_compiler_is_no_missing_feature(ws):
    add_sources(ws)
    ws.add(
        "a",
        f"gdb_caching_proc has_cxx {{}} {{ expr {{[gdb_compile {GOOD.replace('$', '$::')} {{c++ quiet}}] eq {{}}}} }}; require has_cxx; fail bug",
    )
    cxx = script(ws.root / "cxx", 'case $* in *--version*) exec g++ $*;; esac; echo "error: gone"; exit 1')
    ws.run(toolchain=f"gcc=gcc:{cxx}:gfortran", exit=3)
    assert ws.report().statuses() == {"a": "not-run", "clean": "passed"}


def test_a_run_that_is_killed_before_its_last_check_is_not_green(ws):
    ws.add("a", "pass a; unsupported b")
    ws.run()
    events = ws.latest / "events.jsonl"
    events.write_text(events.read_text().replace('{"tool_check_due":false}\n', ""))
    assert "before it checked" in ws.call("report", exit=3)
    ws.call("run", "--resume", "latest")


def test_skips_count_as_not_run_if_the_tools_are_broken_at_the_end(ws):
    add_sources(ws)
    ws.add("a", f"exec touch {ws.state}/broken; require is_x86_64_m64_target; pass a")
    toolchain = broken_compiler(ws, f"[ -e {ws.state}/broken ] && [ ! -e {ws.state}/mended ]")
    output = ws.run(toolchain=toolchain, exit=3)
    assert ws.report().statuses() == {"a": "not-run", "clean": "passed"}
    assert "debugged under gcc: the compiler cannot build a program: cc1: error: No space left" in output
    assert (ws.latest / "gcc/unix/tool-check/1/gdb.log").exists()
    ws.call("report", exit=3)
    (ws.state / "mended").touch()
    ws.call("run", "--resume", "latest")
    assert ws.report().statuses() == {"a": "passed", "clean": "passed"}


TRICKS = {
    "own-mark": "pass a; ::dejaroc::record end 0; exit 0",
    "own-mark-and-summary": "pass a; ::dejaroc::record end 0; log_and_exit",
    "nested": "runtest $srcdir/gdb.t/clean.exp; log_and_exit",
    "written": 'pass a; puts $sum_file "ERROR: hidden"',
    "untraced": "pass a; trace remove execution clone_output enter ::dejaroc::on_output; perror hidden",
    "indented": 'pass a; clone_output "  ERROR: hidden"',
    "wrecked": "pass a; file delete -force [pwd]",
}


def test_a_file_cannot_end_early_hide_an_error_or_take_others_with_it(ws):
    ws.add("clean", "pass a")
    for name, body in TRICKS.items():
        ws.add(name, body)
    ws.run("--retries", 0, exit=1)
    assert ws.report().statuses() == {name: "failed" for name in TRICKS} | {"clean": "passed"}


@pytest.mark.skipif(
    Path("/proc/sys/kernel/core_pattern").read_text().strip() != "core"
    or resource.getrlimit(resource.RLIMIT_CORE)[1] == 0,
    reason="this host writes no cores into the working directory",
)
def test_a_core_in_the_working_directory_is_a_crash(ws):
    dump = "catch {exec sh -c {ulimit -c hard; cd $0; kill -SEGV $$} DIR}; pass a".replace(
        "hard", "$(ulimit -Hc)"
    )
    ws.add("stray", dump.replace("DIR", "."))
    ws.add("meant", dump.replace("DIR", "[standard_output_file {}]"))
    assert "unexpected core file" in ws.run("--retries", 0, exit=1)
    assert ws.report().statuses() == {"stray": "failed", "meant": "passed"}
    assert ws.report().job("stray")["failures"][0]["kind"] == "crash"


def write_sum(path, files, extra=""):
    lines = [f"Running /s/testsuite/gdb.t/{name}.exp ...\nPASS: gdb.t/{name}.exp: x\n" for name in files]
    path.write_text("".join(lines) + f"=== gdb Summary ===\n{extra}# of expected passes {len(files)}\n")
    return path


def test_cores_that_a_summary_counts_are_a_crash(ws):
    report = ws.json("report", write_sum(ws.root / "a.sum", "a", "# of unexpected core files\t3\n"), exit=1)
    ((failure,),) = (job["failures"] for job in report["jobs"] if job["failures"])
    assert failure["kind"] == "crash" and "3 unexpected core files" in failure["detail"]


def test_diff_misses_files_unless_fewer_were_chosen(ws):
    sums = write_sum(ws.root / "a.sum", "abc"), write_sum(ws.root / "b.sum", "a")
    assert "2 jobs not compared" in ws.call("diff", *sums, exit=3)
    ws.call("diff", *sums, "--shared-only")
    ws.add("a", "pass a")
    other = ws.add("b", "pass b")
    ws.run("gdb.t", "--out", "all")
    ws.run("gdb.t/a.exp", "--out", "chosen")
    other.unlink()
    ws.run("gdb.t", "--out", "shrunk")
    ws.call("diff", "all", "chosen")
    ws.call("diff", "all", "shrunk", exit=3)


def test_lost_passes_are_listed_and_only_an_edit_excuses_them(ws):
    body = (
        "pass start; if {[file exists $env(HARD_STATE)/short]} return; foreach n {1 2 3 4 5 6 7} { pass $n }"
    )
    ws.add("a", body)
    ws.run("--out", "base")
    (ws.state / "short").touch()
    assert "7 checks that passed in the baseline did not run" in ws.run("--baseline", "base", exit=3)
    assert ws.report().job("a")["newly_skipped"] == 7
    ws.add("a", "pass start")
    assert "7 checks that passed in the baseline went away" in ws.run("--baseline", "base")
    assert "7 checks" in (ws.latest / "summary.md").read_text()


def test_a_branch_stands_for_each_jobs_newest_result_and_never_for_the_run_itself(ws):
    ws.add("a", "pass a; fail old")
    ws.add("b", "pass b")
    main = ("--label", "branch=main", "--retries", 0)
    only_new = ("--baseline", "branch=main", "--fail-on", "new")
    ws.run(*main, exit=1)
    ws.run("gdb.t/b.exp", *main)
    ws.run("--label", "pull_request=7", *only_new)
    ws.add("b", "fail b")
    ws.run(*main, exit=1)
    report = ws.json("report", *only_new, exit=1)
    assert [job["fails_run"] for job in report["jobs"]] == [False, True]
    assert ws.json("diff", "branch=main", "latest", exit=1)["regressions"] == 1
    assert "is being judged" in ws.call("report", "--baseline", "latest", exit=2)


def test_only_a_job_that_never_flaked_stops_after_two_equal_failures(ws):
    ws.add("a", ONCE + "gdb_assert {!$first} a")
    ws.add("b", "pass b")
    ws.run()
    for name in "ab":
        ws.add(name, f"fail {name}")
    assert "has no history of flaking" in ws.run(exit=1)
    assert [len(ws.report().job(name)["attempts"]) for name in "ab"] == [4, 2]


def test_test_rocgdb_fails_on_a_build_failure_and_says_how_to_accept_it(ws):
    add_sources(ws)
    ws.add("a", LOST_BUILDS["quiet-untested"])
    flags = ["--testsuite-dir", ws.suite, "--rocgdb-bin", shutil.which("gdb"), "--toolchain", "gnu"]
    flags += ["--tests", "gdb.t", "--max-failed-retries", 0]
    output = ws.call(*flags, program="test_rocgdb", exit=1)
    (command,) = (line for line in output.splitlines() if "dejaroc xfail accept" in line)
    ws.call(*shlex.split(command)[1:])
    (entry,) = json.loads((ws.suite / "dejaroc-xfail.json").read_text())["expected"]
    assert (entry["file"], entry["kinds"]) == ("gdb.t/a.exp", ["build"])
    ws.call(*flags, "--output-ignore-list-file", "ignore.json", program="test_rocgdb")
    assert "a.exp" not in (ws.root / "ignore.json").read_text()
