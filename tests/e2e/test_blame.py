"""dejaroc blame, on regressions that are planted in real tools."""

import shutil
import subprocess

import pytest
from helpers import BIN, script
from serving import WITH_TOKEN, Server

PROGRAM = "#ifndef VALUE\n#define VALUE 1\n#endif\nint value = VALUE;\nint main(void) { return 0; }\n"
PRINT_VALUE = 'standard_testfile; prepare_for_testing no $testfile $srcfile; gdb_test "print value" " = 1"'
CHECK = 'gdb_test {print $x} " = void" one'
ONE = "gdb_start; " + CHECK


@pytest.fixture
def ws(ws):
    ws.add("a", ONE)
    return ws


def debugger(ws, name, command="echo"):
    return script(ws.root / name, f"""exec gdb -iex '{command}' "$@" """)


def broken(ws):
    return debugger(ws, "new-gdb", "set $x = 2")


def red(ws, *args, **options):
    ws.run("gdb.t", "--retries", 0, *args, exit=1, **options)


def blamed(ws, *args, **options):
    return [cause["blamed"] for cause in ws.json("blame", *args, **options)["causes"]]


def test_the_answer_is_confirmed_on_other_jobs_stored_and_shown(ws):
    ws.add("b", ONE)
    ws.run("gdb.t")
    server = Server(ws)
    red(ws, "--gdb", broken(ws), "--cflags=-O1", "--upload", server.url, env=WITH_TOKEN)
    (cause,) = ws.json("blame")["causes"]
    assert cause["blamed"] == ["debugger"]
    quickest, other = (job["file"][6] for job in cause["jobs"])
    assert {quickest, other} == {"a", "b"}
    trials = {(t["file"][6], *t["new"]): (t["failed"] > 0, t["passed"] > 0) for t in cause["trials"]}
    fails, passes = (True, False), (False, True)
    assert trials == {
        (quickest,): passes,
        (quickest, "flags"): passes,
        (quickest, "debugger"): fails,
        (quickest, "debugger", "flags"): fails,
        (other,): passes,
        (other, "debugger"): fails,
    }
    sentence = "new-gdb: the old one passes with all else new; the new one fails with all else old"
    for text in (ws.call("report", exit=1), ws.call("triage"), (ws.latest / "summary.md").read_text()):
        assert sentence in text
    assert ws.report()["blame"] == [cause]
    ws.call("upload", "latest", server.url, env=WITH_TOKEN)
    assert all(sentence in server.request(path).text for path in ("/", "/runs/latest"))


def assert_bisect_finds_the_third_commit(ws, edit):
    """Runs blame's last line in a repository whose commits `edit(repository, is_bad)` makes."""
    repository = ws.root / "repository"

    def git(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        return subprocess.check_output(["git", *identity, *words], cwd=repository, text=True).strip()

    commits = []
    for number in range(4):
        edit(repository, number >= 2)
        git("init", "-q")
        git("add", ".")
        git("commit", "--allow-empty", "-qm", f"change {number}")
        commits.append(git("rev-parse", "HEAD"))
    command = ws.call("blame").splitlines()[-1].replace("BAD GOOD", f"{commits[3]} {commits[0]}")
    env = ws.env | {"PATH": f"{BIN}:{ws.env['PATH']}"}
    printed = subprocess.check_output(command, shell=True, cwd=repository, env=env, text=True)
    assert f"{commits[2]} is the first bad commit" in printed


def test_the_bisect_command_finds_the_commit_of_the_suite(ws):
    def edit(repository, is_bad):
        suite = shutil.copytree(ws.suite, repository / "gdb/testsuite", dirs_exist_ok=True)
        (suite / "gdb.t/a.exp").write_text(f"gdb_assert {int(not is_bad)} small\n")
        return suite

    ws.add("a", "pass small")
    ws.run("gdb.t")
    red(ws, "--testsuite", edit(ws.root / "new", is_bad=True))
    assert_bisect_finds_the_third_commit(ws, edit)


def test_and_that_of_the_debugger(ws):
    def edit(repository, is_bad):
        debugger(ws, repository / "gdb.sh", "set $x = 2" if is_bad else "echo")
        (repository / "build").mkdir(exist_ok=True)
        (repository / "build/Makefile").write_text("all-gdb:\n\tinstall -D ../gdb.sh gdb/gdb\n")

    ws.run("gdb.t")
    red(ws, "--gdb", broken(ws))
    assert_bisect_finds_the_third_commit(ws, edit)


def test_and_that_of_the_compiler(ws):
    def edit(repository, is_bad):
        script(repository / "cc.sh", f'exec {shutil.which("gcc")} -DVALUE={1 + is_bad} "$@"')
        (repository / "build").mkdir(exist_ok=True)
        (repository / "build/Makefile").write_text(
            "install:\n\tinstall -D ../cc.sh $(DESTDIR)/usr/local/bin/gcc\n"
        )

    ws.add("a", PRINT_VALUE).with_suffix(".c").write_text(PROGRAM)
    ws.run("gdb.t")
    edit(ws.root / "new", is_bad=True)
    red(ws, toolchain=f"gcc={ws.root}/new/cc.sh")
    assert blamed(ws, "--good-toolchain", "gcc") == [["compiler"]]
    assert_bisect_finds_the_third_commit(ws, edit)


def test_jobs_with_one_signature_and_two_causes_are_split(ws):
    value = "[expr {[info exists env(HSA_XNACK)] ? 2 : {$void}}]"
    ws.add("b", f'gdb_start; gdb_test_no_output "set \\$x = {value}" set; {CHECK}')
    ws.run("gdb.t")
    red(ws, "--gdb", broken(ws), env={"HSA_XNACK": "1"})
    causes = ws.json("blame")["causes"]
    assert len({cause["signature"] for cause in causes}) == 1
    assert {cause["jobs"][0]["file"]: cause["blamed"] for cause in causes} == {
        "gdb.t/a.exp": ["debugger"],
        "gdb.t/b.exp": ["environment"],
    }


def test_what_is_not_settled_in_time_is_unknown(ws):
    ws.add("a", "if {[file exists $env(HARD_STATE)/slow]} { after 60000 }\n" + ONE)
    ws.run("gdb.t")
    red(ws, "--gdb", broken(ws))
    (ws.state / "slow").touch()
    (cause,) = ws.json("blame", "--time-limit", 2)["causes"]
    assert cause["blamed"] == ["unknown"] and "the time ran out" in cause["finding"]


def test_a_compiler_and_flags_that_fail_only_together(ws):
    ws.add("a", PRINT_VALUE).with_suffix(".c").write_text(
        "#if defined ONE && defined TWO\n#define VALUE 2\n#endif\n" + PROGRAM
    )
    ws.run("gdb.t", toolchain="mine=gcc")
    compiler = script(ws.root / "cc", 'exec gcc -DONE "$@"')
    red(ws, "--cflags=-DTWO", "--gdb", debugger(ws, "other-gdb"), toolchain=f"mine={compiler}")
    assert blamed(ws) == [["compiler", "flags"]]


def two_trees(ws, debugger):
    """Their HIP and their ROCr differ, and the test needs the old ROCr."""
    for tree, versions in (("old", (1, 1)), ("new", (2, 3))):
        (ws.root / tree / "lib").mkdir(parents=True)
        script(ws.root / tree / "bin/rocgdb", debugger)
        for name, version in zip(("amdhip64", "hsa-runtime64"), versions, strict=True):
            build = ["gcc", "-shared", "-xc", "-", "-o", ws.root / tree / f"lib/lib{name}.so"]
            build.append(f"-Wl,-soname,lib{name}.so")
            subprocess.run(build, input=f"int version = {version};", text=True, check=True)
    load = "python import ctypes; print(ctypes.c_int.in_dll(ctypes.CDLL('libhsa-runtime64.so'), 'version').value)"
    ws.add("a", f'gdb_start; gdb_test "{load}" "1" version')


def test_one_library_of_the_runtime_with_no_good_run(ws):
    two_trees(ws, 'exec gdb "$@"')
    red(ws, "--rocm", "new")
    (cause,) = ws.json("blame", "--good-rocm", "old", "--good-testsuite", ws.suite)["causes"]
    assert (cause["blamed"], cause["libraries"]) == (["runtime"], ["ROCr"])


def test_a_debugger_that_brings_its_own_library_is_not_blamed_for_it(ws):
    two_trees(ws, 'LD_PRELOAD=${0%/*}/../lib/libhsa-runtime64.so exec gdb "$@"')
    ws.run("gdb.t", "--rocm", "old")
    red(ws, "--rocm", "new")
    (cause,) = ws.json("blame")["causes"]
    assert cause["blamed"] == ["unknown"], cause["finding"]
    assert any("whatever LD_LIBRARY_PATH says" in (trial["remark"] or "") for trial in cause["trials"])


@pytest.mark.parametrize("name", ["HSA_XNACK", "HARD_MODE"])
def test_a_variable(ws, name):
    ws.add("a", f"gdb_assert {{![info exists env({name})]}} unset")
    ws.run("gdb.t")
    red(ws, "--gdb", debugger(ws, "other-gdb"), env={name: "1"})
    assert blamed(ws, env={name: "1"}) == [["environment"]]


def test_a_debugger_that_was_replaced_in_place_must_be_named(ws):
    ws.run("gdb.t", "--gdb", debugger(ws, "new-gdb"))
    red(ws, "--gdb", broken(ws))
    (cause,) = ws.json("blame")["causes"]
    assert cause["blamed"] == ["unknown"] and "give --good-gdb" in cause["finding"]
    assert blamed(ws, "--good-gdb", "gdb") == [["debugger"]]


def test_a_mix_that_cannot_start_is_no_evidence(ws):
    ws.run(
        "gdb.t",
        "--gdb",
        script(ws.root / "old-gdb", '[ -e "$HARD_STATE/dead" ] && [ "$1" = -nw ] || exec gdb "$@"'),
    )
    red(ws, "--gdb", broken(ws))
    (ws.state / "dead").touch()
    (cause,) = ws.json("blame")["causes"]
    assert (
        cause["blamed"] == ["unknown"]
        and "the good side shows nothing here: no test can work" in cause["finding"]
    )


def test_a_flake_and_the_machine_are_no_change(ws):
    ws.add("a", "if {[file exists $env(HARD_STATE)/sick]} { fail sick } else { pass sick }")
    count = (
        "set n [llength [glob -nocomplain $env(HARD_STATE)/try*]]; close [open $env(HARD_STATE)/try[pid] w]"
    )
    ws.add("b", count + "; if {$n % 3 == 1} { fail wobbly } else { pass wobbly }")
    ws.run("gdb.t")
    (ws.state / "sick").touch()
    red(ws, "--gdb", debugger(ws, "other-gdb"))
    assert blamed(ws, "-j", 1) == [["machine"], ["flaky"]]


def test_a_new_test_is_the_suites_change(ws):
    ws.run("gdb.t", "--testsuite", shutil.copytree(ws.suite, ws.root / "old"))
    ws.add("b", "fail new")
    red(ws)
    assert blamed(ws) == [["suite"]]


def test_nothing_of_anothers_run_is_executed(ws):
    trap = script(ws.root / "trap", 'touch "$HARD_STATE/ran"; exec gdb "$@"')
    ws.run("gdb.t", "--gdb", trap, "--out", "good", "--db", "theirs")
    (ws.state / "ran").unlink()
    red(ws, "--gdb", broken(ws))
    assert "no green run is known" in ws.call("blame", exit=2)
    assert blamed(ws, "--good", "good") == [["unknown"]]
    assert (
        blamed(ws, "--good", "good", "--good-gdb", "gdb") == blamed(ws, "--good-gdb", "gdb") == [["debugger"]]
    )
    assert not (ws.state / "ran").exists()


def test_a_green_run_has_nothing_to_blame(ws):
    ws.run("gdb.t")
    assert ws.json("blame")["causes"] == []
