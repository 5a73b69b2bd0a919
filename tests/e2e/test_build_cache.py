"""The build cache, under GDB's own library and real compilers. A hit must be what the compiler would make."""

import os
import re
import shutil
import socket
import stat

import pytest
from helpers import Workspace, script

PROGRAM = """
#if __has_include("value.h")
#include "value.h"
#endif
#ifndef VALUE
#define VALUE 1
#endif
int value = VALUE;
int main(void) { return 0; }
"""
BUILD = """
standard_testfile
proc build {name {options debug} {source ""} {type executable}} {
    if {$source eq ""} { set source $::srcdir/$::subdir/a.c }
    set program [standard_output_file $name]
    if {[gdb_compile $source $program $type $options] eq ""} { pass "build $name" }
    return $program
}
proc show {program} {
    clean_restart [file tail $program]
    set file [open $::env(HARD_STATE)/value w]
    puts -nonewline $file [get_valueof "" "(int) value" none]
    close $file
}
"""


@pytest.fixture
def ws(tmp_path, gdb_suite):
    workspace = Workspace(tmp_path, tmp_path / "testsuite", library=gdb_suite)
    workspace.add("a", BUILD + "show [build one]").with_suffix(".c").write_text(PROGRAM)
    yield workspace
    workspace.close()


def run(ws, *flags, **options):
    """What became of each build of the test files, from the log."""
    ws.run("gdb.t", "--retries", 0, *flags, **options)
    log = "".join(path.read_text() for path in ws.latest.glob("*/gdb.log"))
    builds = log.split("Executing on host: ")[1:]
    mark = "dejaroc: build cache: "
    return [
        text.split(mark)[1].split()[0]
        for text in builds
        if mark in text and "/outputs/" in text.split("\n")[0]
    ]


def value(ws):
    return (ws.state / "value").read_text()


def entries(ws):
    return [path for path in (ws.root / "cache/dejaroc").glob("*/??/*") if path.is_file()]


@pytest.mark.parametrize("toolchain", ["gcc", "llvm"])
def test_every_kind_of_build_comes_back_byte_for_byte(ws, toolchain):
    (ws.suite / "gdb.t/m.f90").write_text("module m\ninteger :: i = 1\nend module\nprogram p\nuse m\nend\n")
    (ws.suite / "gdb.t/c.cc").write_text("#include <vector>\nstd::vector<int> v;\nint main() {}\n")
    ws.add(
        "a",
        BUILD
        + """
        set made [standard_output_file made.S]
        gdb_produce_source $made ".data\\n.globl other\\nother: .long 7\\n.section .note.GNU-stack"
        set objects [list [build made.o {} $made object] [build a.o {debug additional_flags=-gsplit-dwarf} "" object]]
        show [build linked debug $objects]
        build cxx {debug c++} $srcdir/$subdir/c.cc
        if {$CC_FOR_TARGET eq "gcc"} { build fortran {debug f90} $srcdir/$subdir/m.f90 }
        runto_main
        gdb_test "info source" "Compilation directory is [pwd]\\r.*"
        """,
    )

    def products():
        (kept,) = ws.latest.glob("*/unix/gdb.t/a/1/outputs")
        return {
            p.name: (p.read_bytes(), p.stat().st_mode)
            for p in kept.iterdir()
            if not p.name.startswith("gdb.")
        }

    assert run(ws, "--keep-build", "--no-cache", toolchain=toolchain) == []
    plain = products()
    assert "a.dwo" in plain and ("m.mod" in plain) == (toolchain == "gcc")
    assert set(run(ws, toolchain=toolchain)) == {"kept"}
    assert set(run(ws, "--keep-build", toolchain=toolchain)) == {"saved"}
    assert products() == plain
    assert set(run(ws, "--verify-cache", toolchain=toolchain)) == {"same"}


def test_a_retry_and_a_repro_build_nothing_and_the_report_says_so(ws):
    ws.add("a", BUILD + "build one; fail always")
    assert "The build cache saved " in ws.run("gdb.t", "--retries", 1, exit=1)
    first, second = ws.report().job("a")["attempts"]
    assert first["builds"] > first["builds_saved"] and second["builds_saved"] > 0
    ws.call("repro", "--out", "again", exit=1)
    assert "/one\ndejaroc: build cache: saved" in (ws.root / "again/gcc/gdb.log").read_text()


def test_whatever_a_build_reads_or_looks_for_is_in_its_key(ws):
    early, late = ws.root / "early", ws.root / "late"
    for directory in (early, late):
        directory.mkdir()
    env = {"CPATH": f"{early}:{late}"}

    def check(wanted, outcome="kept", *flags):
        assert (run(ws, *flags, env=env), value(ws)) == ([outcome], wanted)

    check("1")
    (late / "value.h").write_text("#define VALUE 2\n")
    check("2")
    # Neither its size nor its time changes.
    before = (late / "value.h").stat()
    (late / "value.h").write_text("#define VALUE 3\n")
    os.utime(late / "value.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    check("3")
    (early / "value.h").write_text("#define VALUE 4\n")
    check("4")
    (early / "value.h").unlink()
    (late / "value.h").touch()
    check("3", "saved")
    env = {}
    check("5", "kept", "--cflags=-DVALUE=5")


def test_so_are_the_inputs_of_the_assembler_and_the_linker(ws):
    source = ws.suite / "gdb.t/a.c"
    source.write_text(
        f'asm(".data; .globl value; value: .incbin \\"{ws.root}/bytes\\"; .text"); int main() {{}}'
    )
    ws.add(
        "a",
        BUILD
        + f"show [build one.o debug [build o debug {{}} object]]; build two {{libs=-L{ws.root} libs=-lown}}",
    )
    for number in (1, 2):
        (ws.root / "bytes").write_bytes(bytes([number, 0, 0, 0]))
        (ws.root / "libown.so").write_text(f"/* {number} */ INPUT(-lm)")
        assert (run(ws), value(ws)) == (["kept"] * 3, str(number))
    (ws.root / "libown.so").write_text("INPUT(-lm)")
    assert run(ws) == ["saved", "saved", "kept"]


def test_so_are_the_compiler_behind_a_wrapper_and_its_environment(ws):
    inner = script(ws.root / "inner", 'exec gcc -DVALUE=${HARD_VALUE:-2} "$@"')
    outer = script(ws.root / "cc", f'exec {inner} "$@"')
    mine = {"toolchain": f"mine={outer}"}
    assert (run(ws, **mine), run(ws, **mine), value(ws)) == (["kept"], ["saved"], "2")
    assert (run(ws, **mine, env={"HARD_VALUE": "3"}), value(ws)) == (["kept"], "3")
    script(inner, 'exec gcc -DVALUE=4 "$@"')
    assert (run(ws, **mine), value(ws)) == (["kept"], "4")


def test_a_generated_source_and_header_count_by_what_they_hold(ws):
    body = """
        set source [standard_output_file made.c]
        file copy $srcdir/$subdir/a.c $source
        foreach_with_prefix value {3 4 3} {
            gdb_produce_source [standard_output_file value.h] "#define VALUE $value"
            file delete [standard_output_file one]
            clean_restart [build one debug $source]
            gdb_test "print value" " = $value"
        }
    """
    ws.add("a", BUILD + body)
    assert (run(ws), run(ws)) == (["kept", "kept", "saved"], ["saved"] * 3)


def test_a_test_may_edit_its_program_and_compare_times(ws):
    body = """
        set first [build first]
        exec strip $first
        file mtime $first 1000
        set again [build again]
        gdb_assert {[file mtime $again] >= [clock seconds] - 600 && [file size $again] > [file size $first]}
    """
    ws.add("a", BUILD + body)
    assert (run(ws), run(ws)) == (["kept", "saved"], ["saved"] * 2)


def test_only_a_build_with_no_debug_information_serves_other_files(ws):
    for name in "ab":
        ws.add(name, BUILD + "build plain nodebug; build described")
    assert sorted(run(ws, "-j", 1)) == ["kept"] * 3 + ["saved"]


def test_the_hip_probe_is_built_once_whichever_job_asks(ws):
    for name in "ab":
        ws.add(
            name,
            "gdb_caching_proc can { gdb_simple_compile hipprobe {int main() {}} executable }; can; fail x",
        )
    ws.run("gdb.t", "--retries", 0, "-j", 1, exit=1)
    log = (ws.latest / "gcc/gdb.log").read_text()
    assert re.findall(r"hipprobe\S*\.x\ndejaroc: build cache: (\w+)", log) == [
        "kept",
        "saved",
        "saved",
        "saved",
    ]


def test_the_compilers_messages_come_back(ws):
    (ws.suite / "gdb.t/a.c").write_text("#warning careful\nint main() {}\n")
    details = []
    for outcome in ("kept", "saved"):
        assert run(ws, exit=1) == [outcome]
        details.append(ws.report().job("a")["failures"][0]["detail"])
    assert "warning: #warning careful" in details[0] and details[0] == details[1]


@pytest.mark.parametrize(
    "case",
    [
        "__TIME__",
        "-march=native",
        "-gctf",
        "-Wl,--build-id=uuid",
        "date >/dev/null",
        'echo >>"$HARD_STATE/calls"',
        "setsid true",
        "(sleep 400 >/dev/null 2>&1 &)",
    ],
)
def test_when_in_doubt_it_builds(ws, case):
    flags, toolchain = [], "gcc"
    if case.startswith("_"):
        (ws.suite / "gdb.t/a.c").write_text(PROGRAM + f"char now[] = {case};")
    elif case.startswith("-"):
        flags = [f"--cflags={case}"]
    else:
        toolchain = f"""mine={script(ws.root / "cc", f'{case}; exec gcc "$@"')}"""
    assert (run(ws, *flags, toolchain=toolchain), value(ws)) == (["not-kept"], "1")


def test_a_wrapper_that_asks_a_server_is_left_alone(ws):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        server.listen(100)
        ask = f"bash -c 'echo >/dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
        wrapper = script(ws.root / "cc", ask + ' && exec gcc "$@"')
        assert (run(ws, toolchain=f"mine={wrapper}"), value(ws)) == (["not-kept"], "1")


def test_a_product_that_is_no_file_is_left_alone(ws):
    ws.add("a", BUILD + "build one; file link -symbolic [standard_output_file sink] /dev/null; build sink")
    assert run(ws) == ["kept", "not-kept"]


def test_a_damaged_entry_is_a_miss(ws):
    run(ws)
    for damage in (lambda data: data[:-9], lambda data: b"", lambda data: data[:99] + b"\0\0\0" + data[102:]):
        for path in (ws.root / "cache/dejaroc").glob("*/*/*"):
            path.write_bytes(damage(path.read_bytes()))
        assert (run(ws), value(ws)) == (["kept"], "1")


def test_verifying_finds_what_no_key_can_see(ws):
    wrapper = ws.root / "cc"
    wrapper.write_text('#!/bin/bash\nexec gcc -DVALUE=$$ "$@"\n')
    wrapper.chmod(0o755)
    run(ws, toolchain=f"mine={wrapper}")
    assert run(ws, "--verify-cache", "--retries", 2, toolchain=f"mine={wrapper}", exit=1) == ["differs"]
    assert "the build cache and the compiler differ in one" in ws.call("report", exit=1)
    assert run(ws, toolchain=f"mine={wrapper}") == ["kept"]


def test_the_same_front_program_in_another_installation_is_another_compiler(ws):
    for number in "23":
        script(
            ws.root / number / "cc",
            'cd "${0%/*}"; flags=$(cat "$(pwd -P)/flags"); cd "$OLDPWD"; exec gcc $flags "$@"',
        )
        (ws.root / number / "flags").write_text(f"-DVALUE={number}")
        (ws.root / "current").unlink(missing_ok=True)
        (ws.root / "current").symlink_to(number)
        assert (run(ws, toolchain=f"mine={ws.root}/current/cc"), value(ws)) == (["kept"], number)


def test_the_cache_is_private_keeps_its_limit_and_can_be_moved(ws):
    run(ws)
    assert stat.S_IMODE((ws.root / "cache/dejaroc").stat().st_mode) == 0o700
    moved = ws.root / "kept by [CI] $é"
    shutil.move(ws.root / "cache/dejaroc", moved)
    (moved / "notes.txt").write_bytes(bytes(2 << 20))
    old = next(moved.glob("*/??")) / ("0" * 30 + ".0")
    old.write_bytes(os.urandom(2 << 20))
    os.utime(old, (1, 1))
    for _ in range(2):
        assert run(ws, "--cache-dir", moved, "--cache-size", 1) == ["saved"]
    assert not old.exists() and (moved / "notes.txt").exists() and not entries(ws)
    assert "cannot create the directory" in ws.run("--cache-dir", moved / "notes.txt", exit=2)


def test_a_home_that_cannot_hold_it_only_turns_it_off(ws):
    (ws.root / "cache").touch()
    assert "The build cache is off: cannot create" in ws.run("gdb.t")


def test_runs_at_the_same_time_share_the_cache_and_no_directory(ws):
    body = """
        close [open $env(HARD_STATE)/[pid].here w]
        while {[llength [glob $env(HARD_STATE)/*.here]] < 3} { after 20 }
        clean_restart [build one]
        runto_main
        gdb_test "info source" "Compilation directory is [pwd]\\r.*"
        gdb_assert {([file attributes [pwd]/../../.. -permissions] & 077) == 0} private
        close [open $env(HARD_STATE)/[zlib crc32 [pwd]].directory w]
    """
    ws.add("a", BUILD + body)
    runs = [ws.start(*ws.run_args("gdb.t", "--out", n, "--retries", 0)) for n in range(3)]
    assert [(process.communicate(timeout=300), process.returncode)[1] for process in runs] == [0] * 3
    assert run(ws) == ["saved"]
    assert len(list(ws.state.glob("*.directory"))) == 3 and not list((ws.root / "tmp").iterdir())


def test_shards_and_test_rocgdb_fill_and_use_the_cache_too(ws):
    ws.add("b", BUILD + "build two")
    for number in (1, 2):
        ws.run("gdb.t", "--shard", f"{number}/2", "--out", f"shard{number}", "--cache-dir", "kept")
    assert run(ws, "--cache-dir", "kept") == ["saved", "saved"]

    script(ws.root / "rocm/bin/rocgdb", 'exec gdb "$@"')
    flags = ("--testsuite-dir", ws.suite, "--rocgdb-bin", "rocm/bin/rocgdb", "--toolchain", "gcc")
    for _ in range(2):
        ws.call(*flags, "--tests", "gdb.t/a.exp", "--cache-dir", "amd", program="test_rocgdb")
    assert "/one\ndejaroc: build cache: saved" in (ws.latest / "gcc/gdb.log").read_text()


def test_behind_a_launcher_it_is_used_only_if_it_is_named(ws):
    assert run(ws, "--launcher", "env") == []
    assert [run(ws, "--launcher", "env", "--cache-dir", "kept") for _ in range(2)] == [["kept"], ["saved"]]
