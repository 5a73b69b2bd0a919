"""The check before the first job: a set-up in which no test can work gives one error, with its cure."""

import resource
import shutil
import subprocess

import pytest
from helpers import BIN, script

GDB = shutil.which("gdb")


def refusal(ws, *args, **options):
    ws.add("a", f"exec touch {ws.state}/ran; pass a")
    output = ws.run(*args, exit=2, **options)
    assert not (ws.state / "ran").exists()
    assert "Cure: " in output
    return output


def test_a_launcher_script_that_starts_no_debugger(ws):
    debugger = script(ws.root / "rocgdb", 'echo "No usable gdb was found."')
    output = refusal(ws, "--gdb", debugger)
    assert "the debugger does not start" in output and "No usable gdb was found." in output


def test_a_compiler_that_builds_nothing(ws):
    assert "cannot build a program" in refusal(ws, "--cflags=-fno-such-flag")
    assert (ws.latest / "gcc/unix/tool-check/1/gdb.log").exists()


def test_a_shell_that_starts_no_program(ws):
    assert "export SHELL=/bin/sh" in refusal(ws, env={"SHELL": "/bin/false"})


def test_python_that_does_not_work(ws):
    broken = "python import builtins; del builtins.print"
    debugger = script(ws.root / "rocgdb", f'exec {GDB} -iex "{broken}" "$@"')
    assert "has Python, which does not work" in refusal(ws, "--gdb", debugger)


def test_a_board_with_no_gdbserver(ws, gdb_suite):
    flags = ["--testsuite", gdb_suite, "--toolchain", "gcc", "gdb.base/return.exp", "--"]
    flags += ["--target_board=native-gdbserver", f"GDBSERVER={ws.root}/none"]
    assert "gdbserver" in ws.call("run", *flags, exit=2)


def test_a_full_disk(ws):
    if subprocess.run(["unshare", "-m", "mount", "-t", "tmpfs", "none", ws.state], check=False).returncode:
        pytest.skip("no private mount can be made here")
    ws.add("a", "pass a")
    command = f'mount -t tmpfs -o size=12k none {ws.env["TMPDIR"]} && exec "$@"'
    arguments = ["unshare", "-m", "sh", "-c", command, "-", BIN / "dejaroc", *ws.run_args()]
    done = subprocess.run(arguments, cwd=ws.root, env=ws.env, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "is full" in done.stderr or "No space left" in done.stderr


def test_a_host_that_writes_no_cores_is_named_and_recorded(ws):
    ws.add("a", "pass a")
    output = ws.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    assert "Crashes leave no core file here, since the core " in output
    assert "core limit" in (ws.latest / "report.json").read_text()


def test_one_hiccup_a_warning_or_a_small_library_refuses_nothing(ws):
    ws.add("a", "pass a")
    (ws.state / "once").touch()
    body = f'case $* in *trivial*) rm {ws.state}/once 2>/dev/null && exit 1; echo "warning: odd";; esac; exec gcc "$@"'
    ws.run(toolchain=f"gcc={script(ws.root / 'cc', body)}:g++:gfortran")
    assert not (ws.state / "once").exists()
    with open(ws.suite / "lib/gdb.exp", "a") as library:
        library.write("rename runto_main {}\n")
    ws.run()


def test_flags_that_only_cxx_takes_refuse_nothing(ws):
    ws.add("a", "pass a")
    ws.run("--cflags=-std=c++17", toolchain="llvm")


def test_behind_a_launcher_the_check_only_explains_the_failures(ws):
    ws.add("a", "clean_restart")
    debugger = script(ws.root / "rocgdb", 'echo "No usable gdb was found."')
    output = ws.run("--gdb", debugger, "--launcher", "env", "--retries", 0, exit=1)
    assert "Even a trivial test fails under gcc" in output


def test_a_complaint_of_the_library_is_left_to_the_tests(ws):
    with open(ws.suite / "lib/gdb.exp", "a") as library:
        library.write("rename runto_main plain; proc runto_main {} {perror reworded; plain}\n")
    ws.add("a", "pass one")
    ws.run("gdb.t")
    assert ws.report().statuses() == {"a": "passed"}
