"""Plants regressions in GDB's own suites, and counts how often `dejaroc blame` names the right part.

Most cases also change something harmless, so that the answer must come from an experiment.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from measure import DEJAROC

# GDB 13's suite waits for a reply that GDB 16 has reworded.
UPGRADE_FILES = """advance until del eval-skip find-unmapped float128 hbreak-unmapped jit-bfd-name
max-value-size inferior-args sizeof display cond-eval-mode breakpoint-in-ro-region py-block py-template"""
# A library that leaves the debugger no debug registers.
NO_DEBUG_REGISTERS = """
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
long ptrace(int request, int pid, void* address, void* data) {
  long word;
  if (request == 6) return errno = EIO, -1;
  if (request < 1 || request > 3) return syscall(SYS_ptrace, request, pid, address, data);
  return syscall(SYS_ptrace, request, pid, address, &word) < 0 ? -1 : (errno = 0, word);
}
"""
LIBRARIES = {"amd-dbgapi": "librocm-dbgapi.so", "ROCr": "libhsa-runtime64.so", "HIP": "libamdhip64.so"}


@dataclass
class Side:
    suite: Path
    debugger: Path
    compilers: str = "gcc:g++"
    flags: str = "-DSIDE"
    rocm: Path | None = None
    variables: dict[str, str] = field(default_factory=dict)

    def arguments(self) -> list[str | Path]:
        arguments: list[str | Path] = [
            "--testsuite",
            self.suite,
            "--gdb",
            self.debugger,
            f"--cflags={self.flags}",
        ]
        arguments += ["--toolchain", f"tools={self.compilers}"]
        return [*arguments, "--rocm", self.rocm] if self.rocm else arguments


@dataclass
class Case:
    # The culprits, and then the libraries.
    answer: str
    files: str
    good: Side
    bad: Side
    # It is made between the two runs.
    marker: Path | None = None


class Planter:
    def __init__(self, trees: Sequence[Path], work: Path) -> None:
        self.work = work
        self.made = 0
        self.stock = {
            version: Side(tree / "tests/rocgdb/gdb/testsuite", tree / "bin/rocgdb")
            for version, tree in zip((13, 16, 18), trees, strict=True)
        }

    def new_path(self) -> Path:
        self.made += 1
        return self.work / f"part{self.made}"

    def script(self, body: str) -> Path:
        path = self.new_path()
        path.write_text(f"#!/bin/bash\n{body}\n")
        path.chmod(0o755)
        return path

    def rebuilt(self, side: Side, setting: str = "echo") -> Side:
        return replace(side, debugger=self.script(f"""exec {side.debugger} -iex "{setting}" "$@" """))

    def compiling(self, side: Side, flag: str) -> Side:
        return replace(
            side, compilers=":".join(str(self.script(f'exec {cc} "$@" {flag}')) for cc in ("gcc", "g++"))
        )

    def edited(self, side: Side, file: str, more: str) -> Side:
        tree = self.new_path()
        shutil.copytree(side.suite.parents[1], tree, copy_function=os.link, symlinks=True)
        path = tree / "gdb/testsuite" / file
        text = path.read_text("latin-1")
        path.unlink()
        path.write_text(f"{text}\n{more}\n", "latin-1")
        return replace(side, suite=tree / "gdb/testsuite")

    def with_runtime(self, side: Side, faulty: str) -> Side:
        tree = self.new_path()
        (tree / "lib").mkdir(parents=True)
        for name, file in LIBRARIES.items():
            source = NO_DEBUG_REGISTERS if name == faulty else f"int build = {self.made};"
            subprocess.run(
                ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", tree / "lib" / file],
                input=source,
                text=True,
                check=True,
            )
        return replace(side, rocm=tree)

    def single_changes(self) -> Iterator[Case]:
        old, middle, new = self.stock.values()
        yield Case("debugger", UPGRADE_FILES, old, replace(old, debugger=middle.debugger))
        yield Case("debugger", "gdb.base/help.exp", old, replace(old, debugger=new.debugger, flags="-DOTHER"))
        for file in (
            "address_space_qualifier",
            "gdb.dwarf2/enum-type.exp",
            "ui-redirect",
            "radix",
            "empty-enum",
        ):
            yield Case("debugger", file, middle, replace(middle, debugger=new.debugger, flags="-DOTHER"))
        yield Case(
            "debugger",
            "gdb.base/bitfields2.exp",
            new,
            self.compiling(self.rebuilt(new, "set print pretty on"), "-DX"),
        )
        for file in ("gdb.cp/templates.exp", "gdb.dwarf2/clztest.exp"):
            yield Case("compiler", file, new, self.rebuilt(replace(new, compilers="clang:clang++")))
        for side, file in ((old, "gdb.base/label.exp"), (middle, "step-line"), (new, "impl-this")):
            yield Case("compiler", file, side, replace(self.compiling(side, "-O2"), flags="-DOTHER"))
        for side, file in ((old, "unwindonsignal"), (middle, "cplabel"), (new, "pr10687")):
            yield Case("flags", file, side, self.rebuilt(replace(side, flags="-O2")))
        for side in (old, middle, new):
            yield Case(
                "suite",
                "gdb.base/anon.exp",
                side,
                self.rebuilt(self.edited(side, "gdb.base/anon.exp", 'gdb_test "print 1" " = 2"')),
            )
        loading = replace(
            new, debugger=self.script(f'LD_PRELOAD={":".join(LIBRARIES.values())} exec {new.debugger} "$@"')
        )
        for name in LIBRARIES:
            bad = replace(self.with_runtime(loading, name), flags="-DOTHER")
            yield Case(f"runtime {name}", "watchpoint-hw", self.with_runtime(loading, ""), bad)
        reading = self.rebuilt(new, "set print pretty ${HSA_PRETTY:-off}")
        yield Case(
            "environment",
            "gdb.base/bitfields2.exp",
            reading,
            replace(reading, variables={"HSA_PRETTY": "on"}, flags="-DOTHER"),
        )

    def pairs_and_flakes(self) -> Iterator[Case]:
        old, middle, new = self.stock.values()
        anon = "gdb.base/anon.exp"
        exact = self.edited(middle, anon, 'gdb_test "set input-radix 1" "Nonsense input radix ``decimal 1.*"')
        yield Case("debugger suite", anon, middle, replace(exact, debugger=new.debugger))
        alone = self.edited(middle, anon, "gdb_assert {![test_compiler_info clang*]} gcc")
        yield Case("compiler suite", anon, middle, self.rebuilt(replace(alone, compilers="clang:clang++")))
        for side, file in ((old, "gdb.base/label.exp"), (new, "step-line")):
            eager = self.compiling(side, "$([[ $* == *-DFAST* ]] && echo -O2)")
            yield Case("compiler flags", file, side, self.rebuilt(replace(eager, flags="-DFAST")))
        for side, rate in ((old, 0.3), (middle, 0.5), (new, 0.7)):
            flaky = self.edited(side, "gdb.base/radix.exp", f"gdb_assert {{rand() > {rate}}} luck")
            yield Case("flaky", "radix", flaky, self.rebuilt(flaky))
        sometimes = self.edited(old, "gdb.base/radix.exp", "gdb_assert {rand() > 0.6} luck")
        yield Case("suite", "radix", old, self.rebuilt(sometimes))
        marker = self.new_path()
        ailing = self.edited(new, anon, f"gdb_assert {{![file exists {marker}]}} well")
        yield Case("machine", anon, ailing, self.rebuilt(ailing), marker)


def run_until(exit_code: int, side: Side, files: str, directory: Path, times: int) -> bool:
    command = [DEJAROC, "run", "-q", "--retries", "0", *side.arguments(), *files.split()]
    variables = os.environ | side.variables
    return any(
        subprocess.run(command, cwd=directory, env=variables, capture_output=True, check=False).returncode
        == exit_code
        for _ in range(times)
    )


def try_case(case: Case, directory: Path) -> tuple[str, str]:
    """Whether the answer was right, and what it was."""
    directory.mkdir()
    times = 30 if case.files == "radix" else 1
    is_planted = run_until(0, case.good, case.files, directory, times)
    if case.marker:
        case.marker.touch()
    if not is_planted or not run_until(1, case.bad, case.files, directory, times):
        return "not planted", ""
    start = time.monotonic()
    command: list[str | Path] = [DEJAROC, "blame", "-q", "--format", "json"]
    printed = subprocess.run(
        command, cwd=directory, env=os.environ | case.bad.variables, capture_output=True, check=True
    )
    causes = json.loads(printed.stdout)["causes"]
    answers = {" ".join(cause["blamed"] + cause["libraries"]) for cause in causes}
    outcome = (
        "wrong" if answers - {case.answer, "unknown"} else "unknown" if "unknown" in answers else "right"
    )
    return outcome, f"{time.monotonic() - start:.1f} s; " + " | ".join(cause["finding"] for cause in causes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs=3, type=Path, help="ROCm trees with GDB 13, 16 and 18")
    parser.add_argument("--cases", type=int, nargs="+", metavar="N", help="only these, counted from 0")
    options = parser.parse_args()
    trees = [tree.absolute() for tree in options.trees]
    outcomes: Counter[str] = Counter()
    # Edited suites are hard links, so they must be on the trees' file system.
    with tempfile.TemporaryDirectory(dir=trees[0].parent) as scratch:
        planter = Planter(trees, Path(scratch))
        os.environ["DEJAROC_CACHE_DIR"] = f"{scratch}/cache"
        for number, case in enumerate([*planter.single_changes(), *planter.pairs_and_flakes()]):
            if options.cases is None or number in options.cases:
                outcome, found = try_case(case, planter.new_path())
                outcomes[outcome] += 1
                print(f"{number} {outcome}: {case.answer} in {case.files.split()[0]}: {found}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return int(
        outcomes["wrong"] > 0 or outcomes["unknown"] > (outcomes.total() - outcomes["not planted"]) / 10
    )


if __name__ == "__main__":
    sys.exit(main())
