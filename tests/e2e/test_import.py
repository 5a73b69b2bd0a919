import gzip
import lzma
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from helpers import Report, wait_for
from sums import sum_text, write_sum

RESULTS = {"a": ["PASS: one", "FAIL: two"], "b": ["UNSUPPORTED: none"]}
PACKERS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "zst": lambda data: subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout,
}


def query(ws, sql):
    with closing(sqlite3.connect(ws.root / ".dejaroc/db.sqlite")) as database:
        return database.execute(sql).fetchone()[0]


def runtest(ws, *args):
    """Runs plain DejaGnu on the workspace's suite, and returns its gdb.sum."""
    out = ws.root / "check"
    out.mkdir()
    command = ["runtest", "--tool", "gdb", "--srcdir", ws.suite, "GDB=gdb", "CC_FOR_TARGET=gcc", *args]
    subprocess.run(command, cwd=out, env=ws.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=200)
    return out / "gdb.sum"


def test_plain_runtest_is_judged_as_a_live_run_is(ws):
    ws.add_hard_cases()
    cases = "bad-bytes clean-pass crash-on-purpose internal-error no-compile same-name steady-fail tcl-error"
    files = [f"{case}.exp" for case in cases.split()]
    ws.call("import", runtest(ws, *files), "--toolchain", "gcc")
    imported = ws.json("report", exit=1)
    ws.run(*(f"gdb.hard/{file}" for file in files), "--retries", 0, exit=1)

    def essence(report):
        return {
            job["file"]: (
                job["status"],
                job["checks"],
                [(f["check"], f["signature"]) for f in job["failures"]],
            )
            for job in report["jobs"]
        }

    assert essence(imported) == essence(ws.report())
    assert (
        query(ws, "SELECT count(*) FROM logs WHERE run = 1")
        == imported["toolchains"]["gcc"]["jobs"]["failed"]
    )
    assert "PASS: no regression in 8 jobs" in ws.call("diff", "check/gdb.sum", "latest")


def test_two_boards(ws):
    ws.add("a", 'if {[string match *-O2 $current_target_name]} {fail "x"} else {pass "x"}')
    report = ws.json("report", runtest(ws, "--target_board=unix{,-O2}"), exit=1)
    assert {job["board"]: job["status"] for job in report["jobs"]} == {"unix": "passed", "unix/-O2": "failed"}
    assert report["notes"] == []
    assert not (ws.root / ".dejaroc").exists()


def test_a_normal_summary_does_not_hide_that_runtest_was_stopped(ws):
    ws.add("a", 'pass "first"; exec kill -TERM [pid]; sleep 60')
    path = runtest(ws)
    assert "# of expected passes" in path.read_text()
    assert Report(ws.json("report", path, exit=1)).job("a", "unknown")["failures"][0]["kind"] == "unfinished"


@pytest.mark.parametrize("ending", PACKERS)
def test_a_compressed_copy_is_the_same_run(ws, ending):
    pack = PACKERS[ending]
    text = sum_text(RESULTS)
    log = text.replace("FAIL:", "(gdb) print two\r\n$1 = 0\r\n(gdb) FAIL:")
    (ws.root / f"gdb.sum.{ending}").write_bytes(pack(text.encode()))
    (ws.root / f"gdb.log.{ending}").write_bytes(pack(log.encode()))
    (first,) = ws.json("import", f"gdb.log.{ending}", f"gdb.sum.{ending}")["imports"]
    assert first["stored"] and first["checks"] == {"PASS": 1, "FAIL": 1, "UNSUPPORTED": 1}
    assert "got       $1 = 0" in ws.call("report", first["run"], exit=1)
    assert f"already stored as run {first['run']}" in ws.call("import", write_sum(ws, "plain.sum", RESULTS))
    assert query(ws, "SELECT count(*) FROM runs") == 1

    (ws.root / "torn.sum").write_bytes(pack(text.encode())[:-20])
    assert "damaged or cut off" in ws.call("import", "torn.sum", exit=2)


def test_a_cut_off_or_inconsistent_file_says_so_and_does_not_pass(ws):
    text = sum_text({"a": ["PASS: one"], "b": ["PASS: two", "FAIL: three"]})
    (ws.root / "cut.sum").write_text(text[: text.index("FAIL")])
    assert "cut off in gdb.t/b.exp" in ws.call("import", "cut.sum")
    assert Report(ws.json("report", exit=3)).statuses("unknown") == {"a": "passed", "b": "not-run"}
    (ws.root / "edited.sum").write_text(text.replace("FAIL: gdb.t/b.exp: three\n", ""))
    assert "The Summary says 1 FAIL where the lines give 0." in ws.call("import", "edited.sum")
    assert ws.call("report", exit=3).endswith("INCOMPLETE: the .sum disagrees with its Summary\n")


def test_bad_files_are_named_and_keep_out_no_others(ws):
    write_sum(ws, "old/good.sum", RESULTS)
    (ws.root / "old/empty.sum").touch()
    (ws.root / "old/wide.sum").write_text(sum_text(RESULTS), encoding="utf-16")
    (ws.root / "gdb.log").write_text(sum_text(RESULTS))
    imports = ws.json("import", "old", "absent.sum", "gdb.log", exit=2)["imports"]
    causes = ["is not a DejaGnu .sum", None, "UTF-16", "No such file", "is a log; give its .sum"]
    for one, cause in zip(imports, causes, strict=True):
        assert cause in one["error"] if cause else one["stored"]
    assert "holds no .sum" in ws.call("import", "state", exit=2)


def test_labels_expectations_and_replacing(ws):
    path = write_sum(ws, "gdb.sum", RESULTS)
    ws.call("import", path)
    known = ws.xfail({"file": "gdb.t/a.exp", "checks": ["two"]})
    ws.call("import", path, "--replace", "--label", "branch=main", "--xfail", known)
    assert Report(ws.json("report", "branch=main")).job("a", "unknown")["status"] == "expected"
    assert query(ws, "SELECT count(*) FROM runs") == 1


def test_a_run_directory_outlives_its_copy(ws):
    ws.add("a", 'fail "x"')
    ws.run("gdb.t", exit=1)
    shutil.copytree(ws.latest, ws.root / "download")
    stored = [ws.json("import", "download", "--db", "other")["imports"][0]["stored"] for _ in range(2)]
    assert stored == [True, False]
    shutil.rmtree(ws.root / "download")
    assert ws.json("report", "--db", "other", exit=1) == ws.report()


def test_a_kill_in_an_import_leaves_the_database_whole(ws):
    ws.call("import", write_sum(ws, "small.sum", RESULTS))
    files = 20_000
    large = write_sum(ws, "large.sum", {f"f{n}": [f"PASS: {n} {n**40:x}"] for n in range(files)}, day=2)
    process = ws.start("import", large)
    # The journal begins to grow while the transaction is being written.
    journal = ws.root / ".dejaroc/db.sqlite-wal"
    wait_for(lambda: process.poll() is not None or (journal.exists() and journal.stat().st_size > 0))
    process.kill()
    process.wait()
    assert query(ws, "PRAGMA integrity_check") == "ok"
    state = "SELECT (SELECT count(*) FROM locations) || ' ' || (SELECT count(*) FROM results)"
    assert query(ws, state) in ("1 2", f"2 {files + 2}")
    ws.call("import", large)
    assert query(ws, state) == f"2 {files + 2}"
