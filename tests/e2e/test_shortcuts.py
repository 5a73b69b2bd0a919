"""What the glue leaves out to save time, no test may be able to see. These use GDB's own library."""

import subprocess

import pytest
from helpers import Workspace

PROGRAM = "#ifndef VALUE\n#define VALUE 1\n#endif\nint value = VALUE;\nint main(void) { return 0; }\n"
BUILD = """
standard_testfile
proc build {name {options debug} {source ""}} {
    if {$source eq ""} { set source $::srcdir/$::subdir/$::srcfile }
    set program [standard_output_file $name]
    if {[gdb_compile $source $program executable $options] eq ""} { pass "build $name" } else { fail $name }
    return $program
}
"""


@pytest.fixture
def ws(tmp_path, gdb_suite):
    workspace = Workspace(tmp_path, tmp_path / "testsuite", library=gdb_suite)
    yield workspace
    workspace.close()


def run_file(ws, body, *flags, program=PROGRAM):
    ws.add("a", BUILD + body).with_suffix(".c").write_text(program)
    ws.run("--retries", 0, *flags)


@pytest.mark.parametrize("setting", ["", "set stty_init {-echo rows 9}"])
def test_the_debugger_has_the_same_terminal_as_under_plain_runtest(ws, setting):
    show = "remote_spawn target {sh -c {stty -a >> $HARD_STATE/terminal}}; remote_wait target 30"
    run_file(ws, f"{setting}\nbuild one\n{show}")
    ours = (ws.state / "terminal").read_text()
    plain = ["runtest", "--tool", "gdb", "--srcdir", ws.suite, "a.exp", "GDB=gdb", "CC_FOR_TARGET=gcc"]
    subprocess.run(plain, cwd=ws.state, env=ws.env, stdin=subprocess.DEVNULL, capture_output=True)
    assert "rows" in ours and (ws.state / "terminal").read_text() == ours * 2


def test_the_dwarf_assembler_gets_the_same_constants_without_reading_them(ws, gdb_suite):
    ws.suite = gdb_suite
    (ws.root / "init.exp").write_text("""
        exit -onexit {
            set file [open $::env(HARD_STATE)/[pid] w]
            puts $file [lsort -stride 2 [array get ::Dwarf::_constants]]\\n[lsort [info procs ::Dwarf::DW_TAG_*]]
            puts $file [string match *regexp* [info body ::Dwarf::_read_constants]]
            close $file
        }""")
    tests = ("gdb.dwarf2/count.exp", "gdb.dwarf2/subrange.exp")
    ws.run(*tests, "-j", 1, env={"DEJAGNU": str(ws.root / "init.exp")})
    # The check of the tools loads no assembler.
    one, other = (text.splitlines() for path in ws.state.iterdir() if "DW_TAG" in (text := path.read_text()))
    assert "DW_TAG_variable" in one[0] and one[:2] == other[:2]
    assert {one[2], other[2]} == {"0", "1"}


def test_that_holds_where_the_assembler_reads_a_constant_back_as_in_gdb_18(ws):
    (ws.suite / "lib/constants.exp").write_text("""
        namespace eval Dwarf {
            proc _process_one_constant {name value} { set ::Dwarf::_constants($name) $value }
            proc _read_constants {} {
                exec echo read >> [getenv HARD_STATE]/readings
                _process_one_constant one 1
                variable _constants
                _process_one_constant alias $_constants(one)
            }
        }""")
    for name in "ab":
        ws.add(
            name,
            "load_lib constants.exp; Dwarf::_read_constants; gdb_assert {$Dwarf::_constants(alias) == 1}",
        )
    ws.run("gdb.t", "-j", 1)
    assert (ws.state / "readings").read_text() == "read\n"


STUBBORN = r"""
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
void note(int number) { dprintf(2, "%d ", number); if (number == SIGTERM) _exit(0); }
void* linger(void* unused) { puts("ready"); for (;;) pause(); }
int main(int argc, char** argv) {
  pthread_t other;
  freopen(argv[1], "w", stderr);
  signal(SIGHUP, SIG_IGN), signal(SIGINT, note), signal(SIGTERM, note);
  pthread_create(&other, 0, linger, 0);
  pthread_exit(0);
}
"""


def test_a_program_that_will_not_close_gets_dejagnus_signals(ws):
    body = """
        remote_spawn target "[build stubborn libs=-pthread] $env(HARD_STATE)/signals"
        remote_expect target 30 { ready { pass "started" } }
        remote_close target
    """
    run_file(ws, body, "--file-timeout", 60, program=STUBBORN)
    assert (ws.state / "signals").read_text().split() == ["2", "15"]


def test_closing_a_program_that_was_reaped_is_still_an_error(ws):
    ws.add("a", "pass a; wait -i [remote_spawn target {sleep 0.2}]; remote_close target")
    assert "Tcl error" in ws.run("--retries", 0, exit=1)
