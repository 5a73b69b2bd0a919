import csv
import xml.etree.ElementTree as ET

import pytest
from helpers import ROOT, Workspace, is_alive

with open(ROOT / "tests/hard_cases/expected.tsv") as table:
    CASES = {row["case"]: row for row in csv.DictReader(table, delimiter="\t")}


@pytest.mark.parametrize("case", CASES)
def test_alone(ws, case):
    ws.add_hard_cases()
    expected = CASES[case]
    limit = {"hang": ["--file-timeout", 2], "timeout-cascade": ["--retries", 1]}.get(case, [])
    ws.run(f"gdb.hard/{case}.exp", *limit, toolchain="gcc,llvm", exit=int(expected["exit_when_run_alone"]))
    for toolchain in ("gcc", "llvm"):
        assert ws.report().job(case, toolchain)["status"] == expected[toolchain]


@pytest.fixture(scope="module")
def together(tmp_path_factory):
    ws = Workspace(tmp_path_factory.mktemp("together"))
    ws.add_hard_cases()
    ws.output = ws.run("gdb.hard", "--file-timeout", 15, "-j", 6, toolchain="gcc,llvm", exit=1)
    return ws


@pytest.mark.xdist_group("together")
class TestAllInOneRun:
    def test_statuses(self, together):
        for toolchain in ("gcc", "llvm"):
            assert together.report().statuses(toolchain) == {
                case: row[toolchain] for case, row in CASES.items()
            }

    def test_kinds(self, together):
        expected = {
            "steady-fail": ["wrong"],
            "internal-error": ["crash"],
            "no-compile": ["build"],
            "tcl-error": ["error"],
            "exit-zero": ["unfinished"],
            "self-kill": ["unfinished"],
            "hang": ["unfinished"],
            "timeout-cascade": ["timeout"] * 5 + ["unfinished"],
        }
        report = together.report()
        assert {case: [f["kind"] for f in report.job(case)["failures"]] for case in expected} == expected

    def test_the_report_gives_causes_and_ends_with_the_verdict(self, together):
        for text in (
            "FAILED, 2 jobs: crash: maint.c:_: internal-error: hard",
            " maint internal-error hard\n",
            "not_declared",
            "Tcl error: divide by zero",
            "cut short after 5 timeouts in a row",
            "XPASS: should have failed",
            "Failing only under llvm\n  gdb.hard/clang-only.exp\n",
            "gcc/unix/gdb.hard/steady-fail/2/gdb.log:",
        ):
            assert text in together.output
        assert together.output.splitlines()[-1] == "FAIL: 27 jobs failed"

    def test_names_stay_text(self, together):
        assert "\x1b" not in together.output
        assert r"byte \xff and \x1b[31mescape" in together.output
        assert "\n::error" not in together.output
        assert together.report().job("bad-bytes")["failures"][0]["check"] == "byte \uf7ff and \x1b[31mescape"
        messages = [f.get("message") for f in ET.parse(together.latest / "junit.xml").iter("failure")]
        assert 'wrong: <script>hard()</script> & ]]> "quoted" %0A %s' in messages
        assert "<script>" not in (together.latest / "summary.md").read_text()

    def test_a_steady_failure_stops_after_two_attempts_but_a_timeout_does_not(self, together):
        assert len(together.report().job("steady-fail")["attempts"]) == 2
        timeouts = [a["timeout"] for a in together.report().job("timeout-cascade")["attempts"]]
        assert timeouts == [None, 30, 30, 30]

    def test_the_merged_sum_has_no_faked_line(self, together):
        lines = (together.latest / "gcc/gdb.sum").read_bytes().splitlines()
        failures = together.report()["toolchains"]["gcc"]["checks"]["FAIL"]
        assert sum(line.startswith(b"FAIL: ") for line in lines) == failures
        assert b"# of unexpected failures\t%d" % failures in lines
        assert b"internal-error: hard" in (together.latest / "gcc/gdb.log").read_bytes()

    def test_nothing_is_left_behind(self, together):
        assert not is_alive(int((together.state / "orphan-holds-stdout.gcc").read_text()))
        assert list((together.root / "tmp").iterdir()) == []

    def test_judging_again_gives_the_same_report(self, together):
        assert together.json("report", "latest", exit=1) == together.report()
