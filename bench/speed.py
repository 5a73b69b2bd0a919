"""Measures dejaroc beside GDB's own `make check`, on one ROCm-style tree, and compares their checks."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import DEJAROC, latest_report, measure

FLANG = next((f for f in ("flang", "flang-new", "flang-new-19", "flang-new-18") if shutil.which(f)), "flang")
TOOLCHAINS = {"gcc": ("gcc", "g++", "gfortran"), "llvm": ("clang", "clang++", FLANG)}
RESULT = re.compile(r"^(?:[XK]?PASS|[XK]?FAIL|UNRESOLVED|UNTESTED|UNSUPPORTED): .*", re.MULTILINE)
FAILURE = re.compile(r"^(FAIL:|UNRESOLVED:|ERROR:|gdb compile failed)", re.MULTILINE)
DIRECTORY = re.compile(r"(/tmp/\S*?|<attempt>|<suite>)(?=/(outputs|gdb\.\w+)/)")

# DejaGnu reaps the debugger in remote_close, and with it the CPU time of the inferiors that it reaped.
FLOOR_METER = """
proc reaped_ticks {} {
    set file [open /proc/self/stat]; set fields [split [read $file]]; close $file
    expr {[lindex $fields 15] + [lindex $fields 16]}
}
namespace eval meter {}
proc meter {args} {
    if {[lindex $args end] eq "enter"} {set ::meter::start [reaped_ticks]; return}
    set file [open $::env(METER_FILE) a]; puts $file [expr {[reaped_ticks] - $::meter::start}]; close $file
}
trace add variable current_target_name write {trace add execution remote_close {enter leave} meter; list}
"""
WEDGE = """
clean_restart
gdb_test "print 0" " = 0"
send_gdb "python import time; time.sleep(220)\\n"
for {set i 1} {$i <= 20} {incr i} { gdb_test "print $i" " = $i" }
"""


class Bench:
    def __init__(self, tree: Path, work: Path, workers: int) -> None:
        self.work = work
        self.workers = workers
        self.debugger = tree / "bin/rocgdb"
        # A copy, since two of the cases change the suite.
        shutil.copytree(tree / "tests/rocgdb", work / "source", symlinks=True)
        self.suite = work / "source/gdb/testsuite"
        (self.suite / "gdb.wedge").mkdir()
        (self.suite / "gdb.wedge/wedge.exp").write_text(WEDGE)
        (work / "meter.exp").write_text(FLOOR_METER)
        self.variables = {"DEJAGNU": str(work / "meter.exp"), "METER_FILE": str(work / "ticks")}

    def take_debugger_seconds(self) -> float:
        """The CPU time of the debuggers that have ended since the last call."""
        ticks = sum(map(int, (self.work / "ticks").read_text().split()))
        (self.work / "ticks").unlink()
        return ticks / os.sysconf("SC_CLK_TCK")

    def make_check(
        self, toolchain: str, tests: str, name: str, variables: dict[str, str] | None = None
    ) -> tuple[float, dict[str, str]]:
        """One round of the baseline: its time, and each file's .sum."""
        cc, cxx, fortran = TOOLCHAINS[toolchain]
        flags = f"GDB={self.debugger} CC_FOR_TARGET={cc} CXX_FOR_TARGET={cxx} "
        flags += f"F77_FOR_TARGET={fortran} F90_FOR_TARGET={fortran}"
        directory = self.work / name
        seconds = measure(["sh", self.suite / "configure"], directory).seconds
        make = [
            "make",
            "check",
            "FORCE_PARALLEL=1",
            f"-j{self.workers}",
            f"TESTS={tests}",
            f"RUNTESTFLAGS={flags}",
        ]
        seconds += measure(make, directory, variables).seconds
        sums = (directory / "outputs").glob("*/*/gdb.sum")
        return seconds, {f"{s.parent.parent.name}/{s.parent.name}.exp": s.read_text("latin-1") for s in sums}

    def command(self, *arguments: str) -> list[str | Path]:
        return [
            DEJAROC,
            "run",
            "--testsuite",
            self.suite,
            "--gdb",
            self.debugger,
            f"-j{self.workers}",
            *arguments,
        ]

    def wedge(self) -> str:
        baseline, _ = self.make_check("gcc", "gdb.wedge/wedge.exp", "wedge-make")
        ours = measure(self.command("gdb.wedge", "--toolchain", "gcc", "--retries", "0"), self.work / "wedge")
        return f"wedged GDB: {ours.seconds:.0f} s against {baseline:.0f} s, {baseline / ours.seconds:.1f}x"

    def first_failure(self, tests: str, known: dict[str, list[str]]) -> str:
        """Takes one failure off the list, lets one run see it, and times it in the next."""
        *rest, name = known["llvm"]
        (self.work / "fewer.json").write_text(json.dumps(known | {"llvm": rest}))
        arguments = ("--xfail", str(self.work / "fewer.json"))
        measure(self.command(name, *arguments), self.work / "ours")
        start = time.monotonic()
        with subprocess.Popen(
            self.command(tests, *arguments), cwd=self.work / "ours", stdout=subprocess.PIPE
        ) as run:
            assert run.stdout is not None
            next(line for line in run.stdout if line.startswith(b"failed") and name.encode() in line)
            seconds = time.monotonic() - start
            run.terminate()
            run.communicate()
        return f"a failure that the last run had too: shown after {seconds:.1f} s"


def checks_in(text: str) -> Counter[str]:
    return Counter(DIRECTORY.sub("", line).rstrip() for line in RESULT.findall(text))


def compare(bench: Bench, tests: str) -> bool:
    # The baseline's failures are the known ones, so it has no unexpected failure for further rounds.
    baseline = 0.0
    theirs: dict[str, Counter[str]] = {}
    known: dict[str, list[str]] = {}
    for toolchain in TOOLCHAINS:
        seconds, sums = bench.make_check(toolchain, f"{tests}/*.exp", f"make-{toolchain}", bench.variables)
        baseline += seconds
        theirs[toolchain] = checks_in("".join(sums.values()))
        known[toolchain] = sorted(name for name, text in sums.items() if FAILURE.search(text))
    their_debugger = bench.take_debugger_seconds()
    (bench.work / "known.json").write_text(json.dumps(known))
    print(
        f"baseline: {baseline:.0f} s; known failures: {', '.join(f'{t} {len(f)}' for t, f in known.items())}"
    )

    directory = bench.work / "ours"
    command = bench.command(tests, "--xfail", str(bench.work / "known.json"), "--history", "history.json")
    first = measure(command, directory, bench.variables)
    our_debugger = bench.take_debugger_seconds()
    floor = our_debugger / bench.workers
    own = first.cpu_seconds - sum(
        a["cpu_seconds"] for j in latest_report(directory)["jobs"] for a in j["attempts"]
    )
    print(f"first run: {first.seconds:.0f} s, {baseline / first.seconds:.2f}x, exit {first.exit_code}")
    # The debugger does the same work on both sides, so its time shows how the machine's speed has changed.
    steady = baseline / first.seconds * our_debugger / their_debugger
    print(f"debugger: {their_debugger:.0f} CPU s, then {our_debugger:.0f}; without that drift, {steady:.2f}x")
    print(f"floor: {floor:.0f} s, {baseline / floor:.2f}x")
    print(f"own cost: {own:.1f} of {first.cpu_seconds:.0f} CPU s, {own / first.cpu_seconds:.2%}")
    same = first.exit_code == 0
    for toolchain, expected in theirs.items():
        ours = checks_in((directory / ".dejaroc/runs/latest" / toolchain / "gdb.sum").read_text("latin-1"))
        print(f"{toolchain}: {ours.total()} checks", end="; ")
        print(f"only ours: {[*ours - expected]}; only theirs: {[*expected - ours]}")
        same = same and ours == expected

    for case in ("nothing changed", "one file edited"):
        cost = measure([*command, "--reuse"], directory, bench.variables)
        ran = sorted({job["file"] for job in latest_report(directory)["jobs"] if not job["reused"]})
        print(f"--reuse, {case}: {cost.seconds:.2f} s, {baseline / cost.seconds:.0f}x; ran {ran}")
        with open(min((bench.suite / tests).glob("*.exp")), "a", encoding="utf-8") as edited:
            edited.write("# edited\n")
    if known["llvm"]:
        print(bench.first_failure(tests, known))
    return same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="has bin/rocgdb and tests/rocgdb/gdb/testsuite")
    parser.add_argument("--tests", default="gdb.dwarf2", help="a directory of the suite")
    parser.add_argument("-j", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", type=Path, help="work in this new directory, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch, ThreadPoolExecutor() as background:
        bench = Bench(options.tree.absolute(), (options.keep or Path(scratch)).absolute(), options.j)
        # It only sleeps, so it can go beside the rest.
        wedge = background.submit(bench.wedge)
        same = compare(bench, options.tests)
        print(wedge.result())
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
