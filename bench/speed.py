"""Measures dejaroc beside GDB's own `make check`, on one ROCm-style tree, and compares their checks."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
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
        self.tree = tree
        self.debugger = work / "rocgdb"
        work.mkdir(exist_ok=True)
        self.rebuild_debugger()
        # A copy, since two of the cases change the suite.
        shutil.copytree(tree / "tests/rocgdb", work / "source", symlinks=True)
        self.suite = work / "source/gdb/testsuite"
        (self.suite / "gdb.wedge").mkdir()
        (self.suite / "gdb.wedge/wedge.exp").write_text(WEDGE)
        (work / "meter.exp").write_text(FLOOR_METER)
        self.variables = {"DEJAGNU": str(work / "meter.exp"), "METER_FILE": str(work / "ticks")}
        self.variables |= {
            "PATH": f"{tree / 'bin'}:{tree / 'llvm/bin'}:{os.environ['PATH']}",
            "DEJAROC_PASS_ENV": "METER_FILE,MOCK_*",
        }

    def rebuild_debugger(self) -> None:
        """As in a ROCm tree, a script starts the debugger. To dejaroc, another script is another debugger."""
        script = self.work / "new-rocgdb"
        script.write_text(f'#!/bin/sh\n# {time.time()}\nexec {self.tree / "bin/rocgdb"} "$@"\n')
        script.chmod(0o755)
        script.replace(self.debugger)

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
            "--cache-dir=cache",
            "--gpu-probe=true",
            *arguments,
        ]

    def wedge(self) -> str:
        baseline, _ = self.make_check("gcc", "gdb.wedge/wedge.exp", "wedge-make")
        ours = measure(self.command("gdb.wedge", "--toolchain", "gcc", "--retries", "0"), self.work / "wedge")
        return f"wedged GDB: {ours.seconds:.0f} s against {baseline:.0f} s, {baseline / ours.seconds:.1f}x"

    def first_failure(self, files: list[str], known: dict[str, list[str]]) -> str:
        """Takes one failure off the list, lets one run see it, and times it in the next."""
        *rest, name = known["llvm"]
        (self.work / "fewer.json").write_text(json.dumps(known | {"llvm": rest}))
        arguments = ("--xfail", str(self.work / "fewer.json"))
        measure(self.command(name, *arguments), self.work / "ours")
        start = time.monotonic()
        with subprocess.Popen(
            self.command(*files, *arguments), cwd=self.work / "ours", stdout=subprocess.PIPE
        ) as run:
            assert run.stdout is not None
            next(line for line in run.stdout if line.startswith(b"failed") and name.encode() in line)
            seconds = time.monotonic() - start
            run.terminate()
            run.communicate()
        return f"a failure that the last run had too: shown after {seconds:.1f} s"


def checks_in(text: str) -> Counter[str]:
    return Counter(DIRECTORY.sub("", line).rstrip() for line in RESULT.findall(text))


@dataclass
class Round:
    """Each ratio is how many times as fast as make check."""

    baseline: float
    first: float
    rebuilt: float
    # The same two, scaled by the debugger's CPU time, which shows how the machine's speed has changed.
    first_steady: float
    rebuilt_steady: float
    floor: float


class Comparison:
    def __init__(self, bench: Bench, files: list[str]) -> None:
        self.bench = bench
        self.files = files
        self.directory = bench.work / "ours"
        self.command = bench.command(*files, "--xfail", str(bench.work / "known.json"))
        self.theirs: dict[str, Counter[str]] = {}
        self.known: dict[str, list[str]] = {}
        self.same = True

    def make_check(self) -> float:
        """Its failures become the known ones, so that neither side retries."""
        total = 0.0
        for toolchain in TOOLCHAINS:
            shutil.rmtree(self.bench.work / "make", ignore_errors=True)
            seconds, sums = self.bench.make_check(
                toolchain, " ".join(self.files), "make", self.bench.variables
            )
            total += seconds
            self.theirs[toolchain] = checks_in("".join(sums.values()))
            self.known[toolchain] = sorted(name for name, text in sums.items() if FAILURE.search(text))
        (self.bench.work / "known.json").write_text(json.dumps(self.known))
        return total

    def run(self, title: str, *arguments: str) -> float:
        database = self.directory / ".dejaroc/db.sqlite"
        before = database.stat().st_size if database.exists() else 0
        cost = measure([*self.command, *arguments], self.directory, self.bench.variables)
        attempts = [attempt for job in latest_report(self.directory)["jobs"] for attempt in job["attempts"]]
        cpu, builds, saved, compared = (
            sum(attempt[key] for attempt in attempts)
            for key in ("cpu_seconds", "builds", "builds_saved", "builds_compared")
        )
        print(
            f"{title}: {cost.seconds:.1f} s, exit {cost.exit_code}, own CPU {1 - cpu / cost.cpu_seconds:.1%}",
            end="; ",
        )
        growth = (database.stat().st_size - before) // 1000
        print(f"{builds} builds, {saved} saved, {compared} compared; database +{growth} kB", flush=True)
        for toolchain, expected in self.theirs.items():
            ours = checks_in(
                (self.directory / ".dejaroc/runs/latest" / toolchain / "gdb.sum").read_text("latin-1")
            )
            if ours != expected:
                print(f"  {toolchain}: only ours: {[*ours - expected]}; only theirs: {[*expected - ours]}")
                self.same = False
        return cost.seconds

    def round(self) -> Round:
        baseline = self.make_check()
        debugger = self.bench.take_debugger_seconds()
        print(
            f"make check: {baseline:.1f} s, {sum(checks.total() for checks in self.theirs.values())} checks"
        )
        shutil.rmtree(self.directory, ignore_errors=True)
        first = baseline / self.run("first run")
        first_steady = first * self.bench.take_debugger_seconds() / debugger
        self.bench.rebuild_debugger()
        rebuilt = baseline / self.run("the debugger rebuilt")
        rebuilt_steady = rebuilt * self.bench.take_debugger_seconds() / debugger
        return Round(
            baseline, first, rebuilt, first_steady, rebuilt_steady, baseline * self.bench.workers / debugger
        )

    def other_savings(self, baseline: float) -> None:
        for case in ("nothing changed", "one file edited"):
            print(f"  {baseline / self.run(f'--reuse, {case}', '--reuse'):.0f}x")
            with open(self.bench.suite / self.files[0], "a", encoding="utf-8") as edited:
                edited.write("# edited\n")
        if self.known["llvm"]:
            print(self.bench.first_failure(self.files, self.known))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="has bin/rocgdb and tests/rocgdb/gdb/testsuite")
    parser.add_argument("--tests", nargs="+", default=["gdb.dwarf2/*.exp"], help="globs in the suite")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth of those files")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--verify", action="store_true", help="then run once more, with --verify-cache")
    parser.add_argument(
        "--more", action="store_true", help="then time --reuse, a known failure and a wedged GDB"
    )
    parser.add_argument("-j", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", type=Path, help="work in this new directory, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch, ThreadPoolExecutor() as background:
        bench = Bench(options.tree.absolute(), (options.keep or Path(scratch)).absolute(), options.j)
        files = sorted(
            str(path.relative_to(bench.suite)) for glob in options.tests for path in bench.suite.glob(glob)
        )
        comparison = Comparison(bench, files[:: options.every])
        # It only sleeps, so it can go beside the rest.
        wedge = background.submit(bench.wedge) if options.more else None
        rounds = [comparison.round() for _ in range(options.rounds)]
        for name in vars(rounds[0]):
            values = [getattr(one, name) for one in rounds]
            print(f"{name}: {statistics.median(values):.2f}, the median of", *(f"{v:.2f}" for v in values))
        if options.verify:
            comparison.run("--verify-cache", "--verify-cache")
            differing = (
                (comparison.directory / "output.txt").read_text("latin-1").count("and the compiler differ")
            )
            print("a hit differs from the compiler's build" if differing else "no hit differs")
            comparison.same = comparison.same and not differing
        if wedge:
            comparison.other_savings(rounds[-1].baseline)
            print(wedge.result())
    return 0 if comparison.same else 1


if __name__ == "__main__":
    sys.exit(main())
