"""An attempt gets the variables, neighbours and ports that are meant for it, and no others."""

import shutil
import subprocess

from helpers import ROOT, script

DUMP = "exec env >$env(HARD_STATE)/seen; pass dumped"


def seen(ws):
    lines = (ws.state / "seen").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line)


def test_only_the_variables_that_tests_need_are_passed(ws):
    ws.add("a", DUMP)
    ws.add("gdb.other/reads", "info exists env(BY_SUITE); getenv BY_CALL; puts $env(BOARD_PASSWORD)")
    (ws.root / "more").mkdir()
    (ws.root / "more/lab.exp").write_text("puts $::env(BY_BOARD)\n")
    (ws.root / "init.exp").write_text(f"info exists env(BY_INIT)\nlappend boards_dir {ws.root}/more\n")
    wanted = [
        "BY_SUITE",
        "BY_CALL",
        "BY_BOARD",
        "BY_INIT",
        "HSA_XNACK",
        "SSH_AUTH_SOCK",
        "LAB_A",
        "LAB_TOKEN",
    ]
    unwanted = ["DEPLOY", "BOARD_PASSWORD", "HIP_API_KEY", "SLURM_JWT", "DEJAROC_TOKEN", "COLUMNS", "TERM"]
    unwanted += ["AMD_STORE_PSW", "ROCM_ApiKey", "HIP_DB_PASS_PROD"]
    env = dict.fromkeys(wanted, "1") | dict.fromkeys(unwanted, "made-up")
    env |= {"DEBUGINFOD_EXTRA": "https://me:made-up@localhost/", "DEJAGNU": str(ws.root / "init.exp")}
    env |= {
        "CCACHE_REMOTE_STORAGE": "redis://made-up@localhost",
        "GDB_URL": "https://localhost/?access_key=made-up",
    }
    output = ws.run("gdb.t", "--pass-env", "HARD_STATE,LAB_*,DEJAROC_*", env=env)
    assert output.count("environment variables from the tests") == 1
    assert set(wanted) <= set(seen(ws))
    assert not [name for name, value in seen(ws).items() if "made-up" in value]
    assert "made-up" not in ws.run("gdb.t", "--pass-env", "A=made-up", exit=2)


def test_a_launcher_keeps_everything_and_may_add_to_what_it_starts(ws):
    ws.add("a", DUMP + "; fail always")
    body = f'echo "$LOGIN_TOKEN" >{ws.state}/had; echo "$@" >{ws.state}/words; GRANTED=1 exec "$@"'
    ws.env["LOGIN_TOKEN"] = "made-up"

    def check():
        assert (ws.state / "had").read_text() == "made-up\n"
        assert "made-up" not in (ws.state / "words").read_text()
        assert "GRANTED" in seen(ws)
        assert "LOGIN_TOKEN" not in seen(ws)
        for name in ("had", "seen"):
            (ws.state / name).unlink()

    ws.run("--launcher", script(ws.root / "launch", body), "--retries", 0, exit=1)
    check()
    ws.call("repro", "--script", "again.sh")
    assert subprocess.run([ws.root / "again.sh"], env=ws.env, capture_output=True).returncode == 1
    check()


def test_a_build_trees_programs_are_found_and_a_strangers_files_are_not(ws):
    suite = ws.root / "src/gdb/testsuite"
    ws.add(
        "a",
        """
        foreach name {gdb/gcore gdbserver/gdbreplay} {
            gdb_assert {[exec $base_dir/../../$name] eq "built"} $name
        }
        gdb_assert {![file exists $base_dir/../../gdb/gstack]} "no gstack"
        gdb_assert {[lookfor_file $tool_root_dir xgcc] eq "" && [lookfor_file $srcdir xgcc] eq ""} "no xgcc"
        """,
    )
    shutil.copytree(ws.suite, suite)
    gdb = script(ws.root / "build/gdb/gdb", f'exec {shutil.which("gdb")} "$@"')
    (gdb.parent / "data-directory").symlink_to("/usr/share/gdb")
    for name in ("build/gdb/gcore", "build/gdbserver/gdbreplay"):
        script(ws.root / name, "echo built")
    for name in ("tmp/gdb/gstack", "tmp/xgcc", "xgcc"):
        script(ws.root / name, "echo stranger")
    for above in ("tmp", "src", "."):
        for library in (ROOT / "testsuites/lib").glob("*.exp"):
            script(ws.root / above / "dejagnu/lib" / library.name, "exit 1")
    for place in (suite, ws.suite):
        ws.call("run", "--testsuite", place, "--toolchain", "gcc", "--gdb", gdb, "--retries", 0)


def test_runs_that_share_a_lock_directory_get_different_ports(ws):
    # Newer suites have a proc for the next port, and older ones a global.
    other = ws.root / "older"
    ws.add(
        "a",
        """
        load_lib gdbserver-support.exp
        for {set i 0} {$i < 100} {incr i} {
            lappend ports [expr {[info procs get_portnum] ne "" ? [get_portnum] : [incr portnum]}]
        }
        exec echo $ports >>$env(HARD_STATE)/ports
        while {[llength [split [exec cat $env(HARD_STATE)/ports] \\n]] < 2} { after 20 }
        pass "has ports"
        """,
    )
    shutil.copytree(ws.suite, other)
    (ws.suite / "lib/gdbserver-support.exp").write_text("proc get_portnum {} { return 2345 }\n")
    (other / "lib/gdbserver-support.exp").write_text("set portnum 2345\n")
    flags = ("--toolchain", "gcc", "--lock-dir", "locks", "--file-timeout", 60, "--retries", 0)
    runs = [
        ws.start("run", "--testsuite", suite, *flags, "--db", f"{suite}.db") for suite in (ws.suite, other)
    ]
    assert [run.wait() for run in runs] == [0, 0]
    first, second = (set(line.split()) for line in (ws.state / "ports").read_text().splitlines())
    assert (len(first), len(second), first & second) == (32, 32, set())
