"""dejaroc repro --shrink. Each report is tried as its reader would: moved, with the suite gone."""

import shutil
import subprocess

import pytest
from helpers import script

PROGRAM = """
#include "a.h"
int global = 1;
int leaf(int n) {
  int local = n + STEP;
  return local;
}
int main(void) { return leaf(1) - 3; }
"""
START = "standard_testfile; prepare_for_testing no $testfile $srcfile\n"
NOISE = 'foreach i {1 2 3 4} { gdb_test "print $i" " = $i" "noise [incr ::noise]" }\n'


def shrunk(ws, body, *flags, exit=1):
    ws.add("a", body).with_suffix(".c").write_text(PROGRAM)
    (ws.suite / "gdb.t/a.h").write_text("#define STEP 2\n")
    ws.run("gdb.t", "--retries", 0, *flags, exit=1)
    printed = ws.call("repro", "latest", "a", "--shrink", "report", exit=exit)
    if exit != 1:
        assert not (ws.root / "report").exists()
        return printed
    shutil.rmtree(ws.suite)
    shutil.move(ws.root / "report", ws.root / "else where")
    assert rerun(ws) == 1
    return (ws.root / "else where/commands.gdb").read_text().splitlines()


def rerun(ws, **variables):
    command = [ws.root / "else where/run.sh"]
    limit = "3" if readme(ws).startswith("# The debugger hangs") else "60"
    return subprocess.run(
        command, env={"PATH": "/usr/bin:/bin", "LIMIT": limit} | variables, capture_output=True
    ).returncode


def readme(ws):
    return (ws.root / "else where/README.md").read_text()


def test_two_hundred_commands_come_down_to_the_three_that_matter(ws):
    body = """
        gdb_start
        for {set i 0} {$i < 199} {incr i} {
            set command [dict get [dict merge [list $i "print $i"] {40 {set $a = 20} 150 {set $b = $a + 1}}] $i]
            gdb_test $command ".*" "step $i"
        }
        gdb_test {print $b} " = 42"
    """
    assert shrunk(ws, body) == ["set $a = 20", "set $b = $a + 1", "print $b"]
    assert rerun(ws, GDB=script(ws.root / "mended", 'exec gdb -iex "set output-radix 16" "$@"')) == 0
    assert rerun(ws, GDB="false") == 125


def test_a_wrong_reply_keeps_the_program_where_it_was(ws):
    commands = shrunk(ws, START + NOISE + "runto leaf\n" + NOISE + 'gdb_test "print lost" " = 3"')
    assert commands == ["file ./a", "break leaf", "with confirm off -- run", "print lost"]
    report = ws.root / "else where"
    assert 'No symbol "lost"' in readme(ws) and "GNU gdb" in readme(ws) and "#1 " in readme(ws)
    (report / "a").unlink()
    for line in readme(ws).split("## How the program was built")[1].split("##")[0].strip().splitlines():
        subprocess.run(line, shell=True, cwd=report, check=True)
    assert (report / "a").exists() and rerun(ws) == 1


def test_it_keeps_the_breakpoint_that_was_missed(ws):
    body = START + 'runto_main; gdb_test "break leaf if 0" ".*"\n' + NOISE + 'gdb_test "continue" "leaf.*"'
    assert "break leaf if 0" in shrunk(ws, body)


def test_commands_of_mi_are_shrunk_too(ws, gdb_suite):
    for name in ("lib", "config"):
        shutil.rmtree(ws.suite / name)
        shutil.copytree(gdb_suite / name, ws.suite / name)
    body = r"""
        load_lib mi-support.exp
        set MIFLAGS -i=mi
        mi_gdb_start
        mi_gdb_test "1-data-evaluate-expression 1" ".*" noise
        mi_gdb_test "2-data-evaluate-expression 6*7" {2\^done,value="41"} product
    """
    assert shrunk(ws, body) == ["2-data-evaluate-expression 6*7"]


def test_an_internal_error_comes_with_gdbs_backtrace(ws):
    body = START + "runto_main\n" + NOISE + 'gdb_test "maint internal-error on purpose" ".*"'
    assert shrunk(ws, body) == ["maint internal-error on purpose"]
    assert "internal-error: on purpose" in readme(ws) and "## GDB's backtrace" in readme(ws)


def test_a_hang_keeps_the_block_that_causes_it(ws):
    body = r"""
        set timeout 60
        gdb_start
        gdb_test "print 1" " = 1"
        send_gdb "define spin\nif 1\nshell sleep 99\nend\nend\n"
        gdb_expect 5 { -re "$gdb_prompt $" {} }
        set timeout 1
        gdb_test "spin" ".*"
    """
    assert shrunk(ws, body, "--timeout", 1) == ["define spin", "if 1", "shell sleep 99", "end", "end", "spin"]
    assert readme(ws).startswith("# The debugger hangs")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('gdb_start; gdb_test "print 1" " = 1"; fail "no command"', "sent the debugger no command"),
        ('gdb_start; gdb_test "attach 999999" "attached"', "names a process"),
        ('gdb_start; gdb_test "shell tty -s && echo terminal" "never"', "It may need a terminal"),
        ('error "in Tcl"', "no reply of the debugger"),
    ],
)
def test_what_cannot_be_replayed_says_why(ws, body, reason):
    assert reason in shrunk(ws, body, exit=3)


def test_a_directory_in_use_is_refused(ws):
    assert "needs a new or empty directory" in ws.call("repro", "--shrink", ws.suite, exit=2)
