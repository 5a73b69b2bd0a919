import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import textwrap

import pytest
from helpers import BIN, Workspace, is_alive, script, wait_for

PROGRAM = """
int main (void)
{
  int count = 41;
  count++;
  return 0; /* the end */
}
"""

SESSION = """
standard_testfile
gdb_compile $srcdir/$subdir/$srcfile $binfile executable debug
clean_restart
gdb_test_no_output {set $earlier = 1}
clean_restart $testfile
gdb_test "print nothing" "No symbol.*"
gdb_test "define twice\\nprint \\$arg0 * 2\\nend" ".*" "define"
gdb_test "break [gdb_get_line_number "the end"]" "Breakpoint.*" "break"
gdb_test "run" "the end.*"
gdb_test "print count" " = 43"
gdb_test_no_output "set var count = 7"
"""

MI_SESSION = """
standard_testfile
gdb_compile $srcdir/$subdir/$srcfile $binfile executable debug
clean_restart
gdb_write_cmd_file "$GDB -nx -q -i=mi $binfile"
send_gdb "-break-insert [gdb_get_line_number "the end"]\\n-exec-run\\n-stack-list-frames\\n"
fail frames
"""

# Fails on every third try, from the first.
EVERY_THIRD = """
set f [open $env(HARD_STATE)/tries a]; set n [tell $f]; puts -nonewline $f x; close $f
if {$n % 3 == 0 && ![info exists env(MENDED)]} { fail wobbly } else { pass wobbly }
"""


def add_session(ws):
    test = ws.add("a", SESSION)
    test.with_suffix(".c").write_text(PROGRAM)
    return test


def red(ws, *args, **options):
    """Runs the suite, and returns the arguments of the repro command that the report prints."""
    output = ws.run("--retries", 0, *args, exit=1, **options)
    return shlex.split(output.split("repro: dejaroc ")[1].splitlines()[0])


def download(ws, edit=lambda header: None):
    copy = shutil.copytree(ws.latest, ws.root / "download")
    header = json.loads((copy / "run.json").read_text())
    edit(header)
    (copy / "run.json").write_text(json.dumps(header))
    return copy


def debug(ws, *args, typed, exit=1):
    (ws.root / "typed").write_text(typed)
    with open(ws.root / "typed") as stdin:
        return ws.call(*args, "--debug", stdin=stdin, exit=exit)


def test_the_printed_command_has_the_runs_own_tools_and_variables(ws):
    ws.add("a", 'fail "$CC_FOR_TARGET $CFLAGS_FOR_TARGET $EXTRA $env(HSA_X) $timeout [file tail $GDB]"')
    gdb = script(ws.root / "my-gdb", 'exec gdb "$@"')
    args = ("--gdb", gdb, "--cflags=-DX", "--timeout", 7, "--", "EXTRA=e")
    command = red(ws, *args, toolchain="mine=gcc -m64", env={"HSA_X": "on"})
    original = ws.latest
    output = ws.call(*command, env={"DEJAROC_GDB": "absent"}, exit=1)
    assert output.endswith("REPRODUCED: wrong: gcc -m64 -DX e on 7 my-gdb\n")
    assert "are the same as there" in output and ws.latest == original


def test_it_prints_the_exchange_and_keeps_the_program(ws):
    add_session(ws)
    command = red(ws)
    output = ws.call(*command, "--out", "kept", exit=1)
    assert " print count\n" in output and "  got       $1 = 42" in output
    assert (ws.root / "kept/gcc/unix/gdb.t/a/1/outputs/a").exists()


@pytest.mark.parametrize(
    ("body", "outcome", "plain", "bisect"),
    [
        ("pass one; fail two", "reproduced", 1, 1),
        ("pass one; pass two", "passed", 0, 0),
        ("pass one; pass two; fail three", "different", 1, 0),
        ("error early", "different", 1, 125),
        ("pass one; unsupported two", "skipped", 3, 125),
        ("unsupported {no GPU}", "skipped", 3, 125),
    ],
)
def test_outcomes(ws, body, outcome, plain, bisect):
    ws.add("a", "pass one; verbose -log {a clue}; fail two")
    command = red(ws)
    ws.add("a", body)
    assert ws.json(*command, exit=plain)["outcome"] == outcome
    output = ws.call(*command, "--bisect", exit=bisect)
    assert ("could not reproduce" in output) == ("| a clue" in output) == (outcome == "skipped")


def test_choosing_the_job(ws):
    ws.add("a", "pass one")
    ws.add("b", "fail one; fail two")
    ws.add("c", "fail three")
    red(ws)
    assert "gdb.t/c.exp --toolchain gcc" in ws.call("repro", exit=1)
    assert ws.json("repro", "latest", "--check", "two", exit=1)["failure"]["check"] == "two"
    assert "had no failure there" in ws.call("repro", "latest", "a")
    assert "none is of the file d.exp" in ws.call("repro", "latest", "d.exp", exit=2)


def test_repeat_measures_the_rate(ws):
    ws.add("a", EVERY_THIRD)
    found = ws.json(*red(ws), "--repeat", 6, exit=1)
    assert found["tries"] == {"reproduced": 2, "passed": 4}
    assert found["interval"] == pytest.approx([0.097, 0.700], abs=0.001)
    assert len(list((ws.root / ".dejaroc/runs").glob("2*"))) == 2
    assert "FAIL: " in (ws.root / found["directory"] / "gcc/gdb.sum").read_text()


def test_bisect_repeats_for_a_flake(ws):
    ws.add("a", EVERY_THIRD)
    assert "--toolchain gcc --repeat" in ws.run()
    flaky = ws.latest
    ws.run()
    (ws.state / "tries").write_text("x")
    assert ws.json("repro", flaky, "--bisect", exit=1)["tries"] == {"reproduced": 1, "passed": 2}
    assert ws.json("repro", flaky, "--bisect", env={"MENDED": "1"})["tries"] == {"passed": 7}


def test_git_bisect_finds_the_commit(ws):
    ws.add("a", 'clean_restart; gdb_test {print $n} " = 1"')
    tree = ws.root / "tree"
    tree.mkdir()

    def git(*args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *identity, *args], cwd=tree, env=ws.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    git("init")
    for number, value in enumerate([1, 1, None, 1, 2, 2]):
        script(tree / "gdb", "exit 1" if value is None else f"exec gdb -iex 'set $n = {value}' \"$@\"")
        git("add", "gdb")
        git("commit", "--allow-empty", "-m", f"commit {number}")
    red(ws, "--gdb", tree / "gdb")
    git("bisect", "start", "HEAD", "HEAD~5")
    git("bisect", "run", BIN / "dejaroc", "repro", "--bisect", "--db", ws.root / ".dejaroc/db.sqlite")
    assert git("log", "-1", "--format=%s", "refs/bisect/bad") == "commit 4\n"
    ws.call("repro", "no-such-run", "--bisect", exit=128)


def test_launcher(ws):
    ws.add("a", "clean_restart; fail one")
    launcher = script(ws.root / "launch", f'echo "$1" >>{ws.state}/launched; shift; exec "$@"')
    debug(ws, *red(ws), "--launcher", f"{launcher} node", typed="")
    assert (ws.state / "launched").read_text() == "node\nnode\n"


class TestDownloadedRun:
    def test_nothing_of_it_runs(self, ws):
        ws.add("a", 'fail "$CFLAGS_FOR_TARGET $env(HSA_XNACK) [info exists env(HSA_TOOLS_LIB)] $timeout"')
        red(ws, "--cflags=-O2", "--timeout", 7, env={"HSA_XNACK": "1"})
        mark = str(script(ws.root / "theirs/mark", f"touch {ws.state}/ran"))

        def edit(header):
            settings = header["settings"]
            settings |= {"debugger": mark, "launcher": [mark], "hip_compiler": mark, "gpu": {"probe": mark}}
            settings |= {"cflags": f"-O2 -wrapper {mark}", "runtest_args": [f"GDB={mark}"]}
            settings |= {"set_variables": {"EXPECT": mark}, "rocm": str(ws.root / "theirs")}
            settings["toolchains"][0] |= {"cc": mark, "version": "gcc 4.1 \x1b[31m"}
            header["environment"]["variables"] |= {"HSA_TOOLS_LIB": mark, "DEJAGNU": mark}
            header["environment"]["gpus"] = [{"id": "0", "target": "gfx90a", "driver": "6.8.5"}]

        command = ("repro", download(ws, edit), "--testsuite", ws.suite)
        found = ws.json(*command, exit=1)
        assert found["outcome"] == "reproduced" and not found["own"]
        assert len([one for one in found["not_applied"] if mark in one["value"]]) == 8
        assert {"compiler", "GPU target", "driver"} <= {one["what"] for one in found["differences"]}
        assert "\x1b" not in ws.call(*command, "--script", "again.sh")
        assert subprocess.run([ws.root / "again.sh"], env=ws.env, capture_output=True).returncode == 1
        assert not (ws.state / "ran").exists()

    def test_importing_or_overwriting_gives_no_trust(self, ws):
        ws.add("a", "fail one")
        red(ws)
        copy = download(ws, lambda header: header["settings"].update(launcher=["false"]))
        ws.call("import", copy, "--db", "other.sqlite")
        assert "has no gdb.t/a.exp" in ws.call("repro", copy, "--db", "other.sqlite", exit=2)
        shutil.copy(copy / "run.json", ws.latest)
        assert not ws.json("repro", "--testsuite", ws.suite, exit=1)["own"]

    def test_a_toolchain_and_a_board_must_be_known_here(self, ws):
        ws.add("a", "fail one")
        red(ws, "--", "--target_board=unix/-DX", toolchain="mine=gcc")
        command = ("repro", download(ws), "--testsuite", ws.suite)
        assert "--toolchain mine=CC" in ws.call(*command, exit=2)
        assert "--board unix/-DX" in ws.call(*command, "--toolchain", "mine=gcc", exit=2)
        ws.call(*command, "--toolchain", "mine=gcc", "--board", "unix/-DX", exit=1)


class TestDebug:
    def test_it_stops_before_the_failing_command(self, ws):
        add_session(ws)
        output = debug(ws, *red(ws), typed="twice count\nprint $earlier\nlist main\n").split("Replaying")[1]
        assert "The next is the failing one: print count" in output
        assert "$1 = 84" in output and "$2 = void" in output and "int count = 41;" in output
        assert list((ws.root / "tmp").iterdir()) == []

    def test_on_a_terminal_enter_runs_the_failing_command(self, ws):
        add_session(ws)
        ours, theirs = pty.openpty()
        options = {"stdin": theirs, "stdout": theirs, "env": {"TERM": "xterm"}, "start_new_session": True}
        process = ws.start(*red(ws), "--debug", **options)
        seen = bytearray()

        def shows(text):
            if select.select([ours], [], [], 0)[0]:
                seen.extend(os.read(ours, 65536))
            return text in seen.partition(b"the end */")[2]

        wait_for(lambda: shows(b"print count"))
        os.write(ours, b"\n")
        wait_for(lambda: shows(b"$1 = 42"))
        os.write(ours, b"kill\ny\nquit\n")
        assert process.wait(60) == 1

    @pytest.mark.parametrize("command", ["attach [exec sh -c {echo $$}]", "target remote $objdir/none"])
    def test_a_process_or_port_of_the_test_is_left_alone(self, ws, command):
        ws.add("a", f'clean_restart; gdb_test "print 5" "5"; gdb_test "{command}" "never" "connect"')
        warning, session = debug(ws, *red(ws), typed="").split("warning: ")[1].split("Replaying")
        assert command.split()[0] in warning and command.split()[0] not in session and "$1 = 5" in session

    def test_mi_waits_for_the_program_to_stop(self, ws):
        add_session(ws).write_text(MI_SESSION)
        output = debug(ws, *red(ws), typed="-data-evaluate-expression count\n").split("Replaying")[1]
        assert output.index("*stopped") < output.index("-data-evaluate") < output.index('value="42"')

    def test_a_wedged_debugger_does_not_outlive_it(self, ws):
        ws.add("a", "clean_restart; fail one")
        wedge = "import os, signal, time; print('pid', os.getpid(), '(gdb) ', end='', flush=True)"
        wedge += "; signal.signal(signal.SIGHUP, signal.SIG_IGN); time.sleep(600)"
        output = debug(ws, *red(ws), typed=f"python {wedge}\n")
        wait_for(lambda: not is_alive(re.search(r"pid (\d+)", output)[1]), 10)

    def test_a_failure_before_any_debugger(self, ws):
        ws.add("a", "error early")
        assert "nothing to replay" in debug(ws, *red(ws), typed="")


def test_the_script_runs_without_dejaroc(tmp_path):
    ws = Workspace(tmp_path, suite=tmp_path / "it's a suite")
    add_session(ws)
    gdb = script(tmp_path / "odd $dir/gdb", 'exec gdb "$@"')
    ws.call(*red(ws, "--gdb", gdb, "--cflags=-O0 -g3"), "--script", "again.sh")
    assert str(BIN.parent) not in (tmp_path / "again.sh").read_text()

    def again():
        return subprocess.run([tmp_path / "again.sh"], env=ws.env, capture_output=True, text=True)

    done = again()
    assert done.returncode == 1 and "FAIL: gdb.t/a.exp: print count" in done.stdout
    for body, code in ((SESSION.replace("43", "42"), 0), ("unsupported here", 3), ("pass one; exit 0", 1)):
        ws.add("a", body)
        assert again().returncode == code


def test_from_a_red_run_to_a_green_one_with_gdbs_own_suite(tmp_path, gdb_suite):
    tree = tmp_path / "rocm"
    suite = tree / "tests/rocgdb/gdb/testsuite"
    (suite / "gdb.base").mkdir(parents=True)
    for name in ("lib", "config", "boards"):
        (suite / name).symlink_to(gdb_suite / name)
    script(tree / "bin/rocgdb", 'exec gdb "$@"')
    (suite / "gdb.base/count.c").write_text(PROGRAM)
    test = suite / "gdb.base/count.exp"
    test.write_text(
        textwrap.dedent("""
        standard_testfile
        if {[prepare_for_testing "failed to prepare" $testfile $srcfile]} { return }
        runto [gdb_get_line_number "the end"]
        gdb_test "print count" " = 43"
        """)
    )
    for name in ("ci", "desk"):
        (tmp_path / name).mkdir()
    ci, desk = Workspace(tmp_path / "ci"), Workspace(tmp_path / "desk")
    run = ("run", "--rocm", tree, "--toolchain", "gcc", "gdb.base/count.exp")

    ci.call(*run, "--out", "results", exit=1)
    shutil.move(ci.root / "results", desk.root / "results")
    session = debug(desk, "repro", "results", "--rocm", tree, typed="print count + 100\n")
    assert "REPRODUCED: wrong: print count" in session and "$1 = 142" in session

    desk.call("xfail", "accept", "results", "--reason", "off by one", "--xfail", "known.json")
    desk.call("report", "results", "--xfail", "known.json")
    desk.call(*run, "--xfail", "known.json")
    test.write_text(test.read_text() + 'gdb_test "print count + 1" " = 0"\n')
    assert "wrong: print count + 1" in desk.call(*run, "--xfail", "known.json", exit=1)
