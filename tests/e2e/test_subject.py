"""A run records what it tested, and whatever joins two runs sees a change in that."""

import resource
import shutil
from pathlib import Path

import pytest
from helpers import Report, script

UNBEGUN = ("--deadline", 0.001)


def facts(report):
    return {fact["name"]: fact for fact in report["facts"]}


def append(path):
    with open(path, "a") as file:
        file.write("# changed\n")


def test_resuming_names_all_that_changed_behind_the_wrappers(ws):
    rocm = ws.root / "rocm"
    script(rocm / "bin/rocgdb", 'exec "$(dirname "$0")/../libexec/real-gdb" "$@"')
    script(rocm / "bin/roccoremerge", "exit 0")
    script(rocm / "lib/libamdhip64.so.6", "")
    (rocm / "libexec").mkdir()
    shutil.copy(shutil.which("gdb"), rocm / "libexec/real-gdb")
    inner = script(ws.root / "tools/inner", 'exec gcc "$@"')
    compiler = script(ws.root / "tools/cc", 'exec "${0%/*}/inner" "$@"')
    test = ws.add("a", "pass a")
    tool = script(ws.suite / "gdb.t/tool.sh", "exit 0")
    ws.run("--rocm", rocm, "--out", ws.suite / "results", *UNBEGUN, toolchain=f"mine={compiler}", exit=3)
    shutil.copytree(ws.suite / "results", ws.root / "copy")
    ws.call("run", "--resume", ws.suite / "results", env={"USER": "another"})

    for path in (
        rocm / "libexec/real-gdb",
        rocm / "bin/roccoremerge",
        rocm / "lib/libamdhip64.so.6",
        inner,
        test,
    ):
        append(path)
    tool.chmod(0o644)
    refusal = ws.call("run", "--resume", "copy", env={"HSA_XNACK": "1"}, exit=2)
    changed = ["debugger files", "ROCm programs", "ROCm runtime", "compiler files mine", "test files"]
    for name in [*changed, "suite's other files", "variable HSA_XNACK"]:
        assert f"{name} (" in refusal
    assert "debugger build" not in refusal


def test_a_compiler_that_hides_its_programs_is_unknown_and_not_reused(ws):
    compiler = script(ws.root / "cc", 'case "$*" in *"-###"*) exit 0;; esac; exec gcc "$@"')
    ws.add("a", "pass a")
    output = ws.run("--reuse", *UNBEGUN, toolchain=f"mine={compiler}", exit=3)
    assert "Nothing was reused under mine" in output
    assert facts(ws.report())["compiler files"]["value"] == "unknown"


def test_a_tool_that_is_killed_as_it_answers_is_asked_again(ws):
    script(ws.root / "bin/ldd", 'mkdir "$HARD_STATE/killed" 2>/dev/null && kill $$; exec /usr/bin/ldd "$@"')
    ws.env["PATH"] = f"{ws.root}/bin:{ws.env['PATH']}"
    ws.add("a", "pass a")
    ws.run(*UNBEGUN, exit=3)
    assert (ws.state / "killed").exists() and not any(fact["doubt"] for fact in ws.report()["facts"])
    ws.call("run", "--resume", "latest")


def test_a_result_that_comes_before_the_survey_ends_outlives_the_run(ws):
    slow = """
        [ -e "$HARD_STATE/asked" ] || { until [ -e "$HARD_STATE/ran" ]; do sleep 0.1; done; sleep 1; }
        touch "$HARD_STATE/asked"; exec /usr/bin/ldd "$@"
    """
    script(ws.root / "bin/ldd", slow)
    ws.env["PATH"] = f"{ws.root}/bin:{ws.env['PATH']}"
    ws.add("a", "close [open $env(HARD_STATE)/ran w]; fail a")
    ws.add("b", "after 60000")
    run = ws.start(*ws.run_args("-j2", "--retries", 0))
    next(line for line in run.stdout if line.startswith("failed"))
    run.kill()
    run.wait()
    report = Report(ws.json("report", ws.latest, exit=1))
    assert report.statuses() == {"a": "failed", "b": "not-run"} and "debugger files" in facts(report)


def test_the_record_and_the_first_lines_name_what_runtest_was_given(ws):
    debugger = script(
        ws.root / "other", 'case "$*" in --version) echo "GNU gdb 99.1";; *) exec gdb "$@";; esac'
    )
    ws.add("a", 'pass "[file tail $GDB] $CC_FOR_TARGET"')
    output = ws.run("--cflags=-O1", "--", f"GDB={debugger}", "CC_FOR_TARGET=clang")
    assert "other clang" in (ws.latest / "gcc/gdb.sum").read_text()
    known = facts(ws.report())
    assert known["debugger"]["value"] == "GNU gdb 99.1" and "clang" in known["compiler"]["value"]
    for text in (output, ws.call("diff", "latest", "latest", exit=None)):
        assert "board unix, check type check, flags -O1" in text

    limit = resource.getrlimit(resource.RLIMIT_CORE)[0]
    assert known["core limit"]["value"] == ("unlimited" if limit == resource.RLIM_INFINITY else str(limit))
    assert known["core pattern"]["value"] == Path("/proc/sys/kernel/core_pattern").read_text().strip()
    assert known["core limit"]["scope"] == known["core pattern"]["scope"] == "machine"
    assert "core pattern" in (ws.latest / "events.jsonl").read_text()


def test_a_tree_with_the_suite_and_no_debugger_is_an_error(ws):
    ws.add("a", "pass a")
    shutil.copytree(ws.suite, ws.root / "rocm/tests/rocgdb/gdb/testsuite")
    assert "bin/rocgdb is missing" in ws.call("run", env={"ROCM_PATH": str(ws.root / "rocm")}, exit=2)


@pytest.mark.parametrize(
    "words",
    [
        ["run", "--rocm", ""],
        ["run", "--gdb="],
        ["run", "--toolchain", ","],
        ["run", "--xfail", "a.json", "--xfail", " "],
        ["run", ""],
        ["run", "--config", ""],
        ["list", "--testsuite", ""],
        ["serve", "--port", "0", "--read-token-file", ""],
        ["xfail", "add", "gdb.t/a.exp", "--pattern=", "--reason", "r"],
    ],
    ids=" ".join,
)
def test_an_empty_value_is_an_error(ws, words):
    assert "is empty; give it a value" in ws.call(*words, exit=2)


def test_so_is_an_empty_variable_or_key_unless_a_flag_overrides_it(ws):
    ws.add("a", "pass a")
    empty = {"DEJAROC_TESTSUITE": ""}
    assert "the variable DEJAROC_TESTSUITE is empty" in ws.call("list", env=empty, exit=2)
    ws.call("list", "--testsuite", ws.suite, env=empty)
    (ws.root / "dejaroc.toml").write_text('rocm = ""')
    assert "dejaroc.toml:1: rocm is empty" in ws.call("list", exit=2)


def test_amds_matrix_may_pass_no_flags(ws):
    words = ("--optimization=", "--runtestflags", "", "--rocgdb-bin", "")
    assert "--rocgdb-bin is empty" in ws.call(*words, program="test_rocgdb", exit=None)
