"""Against GDB's own testsuite, and its own way of running it."""

import re
import subprocess

SAMPLE = [
    "gdb.dwarf2/dw2-basic.exp",
    "gdb.dwarf2/dw2-param-error.exp",
    "gdb.dwarf2/clztest.exp",
    "gdb.base/bt-on-fatal-signal.exp",
    "gdb.base/bt-on-error-and-warning.exp",
    "gdb.threads/switch-threads.exp",
    "gdb.cp/exceptprint.exp",
]


def results(path):
    return sorted(
        re.findall(r"^(?:[XK]?PASS|[XK]?FAIL|UN[A-Z]+): .*", path.read_text("latin-1"), re.MULTILINE)
    )


def test_the_same_checks_as_make_check(ws, gdb_suite):
    subprocess.run(["sh", gdb_suite / "configure"], cwd=ws.state, check=True, capture_output=True)
    flags = "RUNTESTFLAGS=GDB=/usr/bin/gdb CC_FOR_TARGET=clang CXX_FOR_TARGET=clang++"
    subprocess.run(["make", "check", "TESTS=" + " ".join(SAMPLE), flags], cwd=ws.state, capture_output=True)
    ws.suite = gdb_suite
    ws.run(*SAMPLE, "--gdb", "/usr/bin/gdb", "--retries", 0, toolchain="llvm", exit=None)
    assert len(results(ws.state / "gdb.sum")) > 50
    assert results(ws.latest / "llvm/gdb.sum") == results(ws.state / "gdb.sum")
    statuses = ws.report().statuses("llvm")
    assert statuses["bt-on-fatal-signal"] == statuses["bt-on-error-and-warning"] == "passed"
    assert [f["kind"] for f in ws.report().job("clztest", "llvm")["failures"]] == ["build"]
    assert "\x1b" not in ws.report().job("clztest", "llvm")["failures"][0]["signature"]


def test_gdbs_tools_read_the_merged_files(ws, gdb_suite):
    ws.add("a", "pass one; fail two")
    ws.add("b", "pass three")
    ws.run("--retries", 0, exit=1)
    for name, mode in (("gdb.sum", []), ("gdb.log", ["-L"])):
        extract = [
            "python3",
            gdb_suite / "../../contrib/dg-extract-results.py",
            *mode,
            ws.latest / "gcc" / name,
        ]
        merged = subprocess.run(extract, check=True, capture_output=True, text=True).stdout
        assert "FAIL: gdb.t/a.exp: two" in merged
        assert "# of expected passes\t\t2" in merged
