"""Logs and inputs that are too long."""

import gzip
import resource

import pytest

MEGABYTE = 1 << 20
NOISE = """
proc noise {megabytes} {
    set text [string repeat "[string repeat n 1023]\\n" 1024]
    for {set i 0} {$i < $megabytes} {incr i} { send_log $text }
}
"""
SUM = "Running /s/testsuite/gdb.t/a.exp ...\nPASS: gdb.t/a.exp: x\n=== gdb Summary ===\n# of expected passes 1\n"


def test_a_long_log_is_cut_around_its_failure(ws):
    ws.add("a", NOISE + 'clean_restart; noise 20; gdb_test "print 6*7" " = 43" answer; noise 20; pass end')
    ws.run("gdb.t", "--retries", "0", exit=1)
    job = ws.report().job("a")
    (failure,) = job["failures"]
    assert (failure["command"], failure["cause"]) == ("print 6*7", "$1 = 42")
    log = (ws.latest / job["attempts"][0]["log"]).read_bytes()
    assert len(log) <= 16 * MEGABYTE
    assert b"print 6*7" in log.split(b"\n")[failure["log_line"] - 1]
    assert log.count(b"[dejaroc cut ") == 2
    assert b"FAIL: gdb.t/a.exp: answer" in (ws.latest / "gcc/gdb.log").read_bytes()
    assert "$1 = 42" in ws.call("report", ws.latest / "gcc/gdb.sum", exit=1)


# A hole is as long as text, and quicker to write.
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gdb.log", "256 MB of log"),
        ("output.txt", "256 MB of output"),
        ("gdb.sum", "64 MB of results and commands"),
    ],
)
def test_a_file_that_passes_a_cap_fails_though_it_ends(ws, name, cause):
    ws.add("a", f"pass one; exec truncate -s {int(cause.split()[0]) + 1}M {name}")
    ws.run("gdb.t", "--retries", "0", exit=1)
    failures = ws.report().job("a")["failures"]
    assert [(one["kind"], one["cause"]) for one in failures] == [("unfinished", f"cut short after {cause}")]


def test_endless_commands_are_cut_short(ws):
    ws.add("a", "pass one; while 1 { ::dejaroc::record command [string repeat x 1000000] }")
    assert "cut short after 64 MB of results and commands" in ws.run("gdb.t", "--retries", "0", exit=1)


def test_inputs_too_large_for_memory_keep_out_no_other(ws):
    (ws.root / "bomb.sum.gz").write_bytes(gzip.compress(bytes(10 * MEGABYTE)) * 60)
    (ws.root / "lines.sum.gz").write_bytes(gzip.compress(b"\n" * 10_000_000))
    (ws.root / "good.sum").write_text(SUM)

    def little_memory():
        resource.setrlimit(resource.RLIMIT_AS, (400 * MEGABYTE, 400 * MEGABYTE))

    said = ws.call("import", "bomb.sum.gz", "lines.sum.gz", "good.sum", exit=2, preexec_fn=little_memory)
    assert "bomb.sum.gz is too large for the 400 MB of memory" in said
    assert "lines.sum.gz is too large" in said
    ws.call("report", "latest")
