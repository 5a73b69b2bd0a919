"""What the glue leaves out to save time, no test may be able to see. These use GDB's own library."""

import subprocess

import pytest
from helpers import Workspace, script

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


def copies_made(ws, body, *flags, program=PROGRAM, toolchain="gcc"):
    ws.add("a", BUILD + body).with_suffix(".c").write_text(program)
    ws.run("--retries", 0, *flags, toolchain=toolchain)
    (log,) = ws.latest.glob("*/gdb.log")
    return log.read_text().count("is a copy of an earlier build")


@pytest.mark.parametrize("toolchain", ["gcc", "llvm"])
def test_a_repeated_build_is_a_copy_of_what_the_compiler_would_make(ws, toolchain):
    body = """
        set first [build first]
        exec strip $first
        file mtime $first 1000
        set copy [build copy]
        save_vars {env(ANY)} { set env(ANY) 1; set real [build real] }
        exec cmp $copy $real
        gdb_assert {[file attributes $copy -permissions] == [file attributes $real -permissions]}
        gdb_assert {[file mtime [build first]] > 1000}
        clean_restart first
        runto_main
        gdb_test "print value" " = 1"
    """
    assert copies_made(ws, body, toolchain=toolchain) == 2


def test_only_a_build_with_no_debug_information_serves_other_files(ws):
    body = """
        set source $srcdir/$subdir/a.c
        exec cp [build plain nodebug $source] $env(HARD_STATE)/$testfile
        clean_restart [build described debug $source]
        runto_main
        gdb_test "info source" "Compilation directory is [pwd]\\r.*"
    """
    ws.add("b", BUILD + body)
    assert copies_made(ws, body, "-j", 1) == 1
    assert (ws.state / "a").read_bytes() == (ws.state / "b").read_bytes()


def test_a_build_that_may_differ_is_left_to_the_compiler(ws):
    body = """
        build one
        clean_restart [build two {debug additional_flags=-DVALUE=2}]
        gdb_test "print value" " = 2" "another flag"

        set header [standard_output_file generated.h]
        set source [standard_output_file generated.c]
        gdb_produce_source $source "#include \\"generated.h\\"\\n#include \\"$srcdir/$subdir/$srcfile\\""
        foreach_with_prefix value {3 4} {
            gdb_produce_source $header "#define VALUE $value"
            clean_restart [build included [list debug additional_flags=-include$header]]
            gdb_test "print value" " = $value" "a generated header"
            clean_restart [build generated debug $source]
            gdb_test "print value" " = $value" "a generated source"
            gdb_assert {[llength [glob [build split$value {debug additional_flags=-gsplit-dwarf}]*.dwo]] == 1}
        }
    """
    assert copies_made(ws, body) == 0


def test_a_header_that_a_variable_leads_to_is_read_again(ws):
    body = """
        set env(CPATH) [standard_output_file ""]
        foreach_with_prefix value {3 4} {
            gdb_produce_source [standard_output_file generated.h] "#define VALUE $value"
            clean_restart [build one]
            gdb_test "print value" " = $value"
        }
    """
    assert copies_made(ws, body, program="#include <generated.h>\n" + PROGRAM) == 0


def test_a_product_that_is_no_file_is_left_alone(ws):
    body = """
        file link -symbolic [standard_output_file sink] /dev/null
        foreach try {1 2} { gdb_compile $srcdir/$subdir/$srcfile [standard_output_file sink] object {} }
        pass "built twice"
    """
    assert copies_made(ws, body) == 0


def test_a_wrapper_and_a_source_that_tells_the_time_always_compile(ws):
    wrapper = script(ws.root / "cc", 'exec gcc "$@"')
    assert copies_made(ws, "build one; build two", toolchain=f"mine={wrapper}") == 0
    assert copies_made(ws, "build one; build two", program=PROGRAM + "char now[] = __TIME__;\n") == 0


@pytest.mark.parametrize("setting", ["", "set stty_init {-echo rows 9}"])
def test_the_debugger_has_the_same_terminal_as_under_plain_runtest(ws, setting):
    show = "remote_spawn target {sh -c {stty -a >> $HARD_STATE/terminal}}; remote_wait target 30"
    copies_made(ws, f"{setting}\nbuild one\n{show}")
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
    copies_made(ws, body, "--file-timeout", 60, program=STUBBORN)
    assert (ws.state / "signals").read_text().split() == ["2", "15"]


def test_closing_a_program_that_was_reaped_is_still_an_error(ws):
    ws.add("a", "pass a; wait -i [remote_spawn target {sleep 0.2}]; remote_close target")
    assert "Tcl error" in ws.run("--retries", 0, exit=1)
