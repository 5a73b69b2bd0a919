"""The same files under dejaroc and under plain DejaGnu give the same results, in every form."""

import re
import subprocess
import sys

BOARDS = "--target_board=unix/{-O0,-O1}"
FILES = {
    "order": 'fail "step (timeout)"; pass z; pass step; pass a; unsupported b',
    "lines": 'pass z; fail "a\\nb"; warning "Newline in test name"',
    "error": 'perror "No luck"; pass b; pass a; expr 1/0',
    "crash": """
        clean_restart
        gdb_test "print 1" " = 1" z
        gdb_test {shell kill -ABRT $PPID} "never" dies
        gdb_test "print 2" " = 2" after
    """,
    "build": 'standard_testfile; if {[prepare_for_testing "failed to prepare" $testfile $srcfile]} return',
}


def runtest(ws, directory, *files):
    out = ws.root / directory
    out.mkdir()
    command = ["runtest", "--tool", "gdb", "--srcdir", ws.root / "testsuite", BOARDS, *files]
    subprocess.run(command, cwd=out, env=ws.env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return out


def test_a_run_agrees_with_every_account_of_it_and_its_lines_excuse_it(ws, gdb_suite):
    ws.suite = ws.suite.rename(ws.root / "testsuite")
    for name, body in FILES.items():
        ws.add(name, body)
    (ws.suite / "gdb.t/build.c").write_text("#error no\n")
    ws.run("gdb.t", "--retries", "0", "--out", "run", "--", BOARDS, exit=1)
    kinds = {failure["kind"] for job in ws.report(ws.root / "run")["jobs"] for failure in job["failures"]}
    assert kinds == {"wrong", "timeout", "error", "crash", "build"}

    serial = runtest(ws, "serial")
    extract = gdb_suite.parents[1] / "contrib/dg-extract-results.py"
    parallel = ws.root / "parallel"
    parallel.mkdir()
    for name, flags in (("gdb.sum", []), ("gdb.log", ["-L"])):
        (parallel / name).write_bytes(
            subprocess.check_output([sys.executable, extract, *flags, serial / name])
        )
    sums = [directory / "gdb.sum" for directory in (ws.root / "run/gcc", serial, parallel)]
    for path in list(sums):
        sums.append(path.with_name("no-log.sum"))
        sums[-1].write_bytes(path.read_bytes())
    for path in sums:
        for sides in ((path, "run"), ("run", path)):
            assert ws.json("diff", *sides, exit=None)["differences"] == [], sides
        ws.call("report", "run", "--baseline", path, "--fail-on", "new")

    lines = re.findall(r"^(?:FAIL|UNRESOLVED|ERROR):.*\n", sums[0].read_text(), re.M)
    (ws.root / "lines").write_text("".join(lines))
    for number, source in enumerate(("lines", sums[0], sums[1])):
        ws.call("xfail", "import", source, "--xfail", f"{number}.json")
        ws.call("report", "run", "--xfail", f"{number}.json")
