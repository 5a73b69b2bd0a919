"""The runners under test: how each is called, and where it leaves its results."""

import shlex
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .oracle import passes_in

SUITE = Path("tests/rocgdb/gdb/testsuite")

# AMD's script overwrites gdb.sum in each round.
KEEP_ROUNDS = """#!/bin/sh
{make} "$@"
status=$?
case "$*" in
  check*CC_FOR_TARGET=gcc*) cp gdb.sum {state}/gcc.$$.sum ;;
  check*CC_FOR_TARGET=clang*) cp gdb.sum {state}/llvm.$$.sum ;;
esac
exit $status
"""


@dataclass(frozen=True)
class Scenario:
    tree: Path
    files: tuple[str, ...]
    toolchain: str
    runner: str


@dataclass(frozen=True)
class Dejaroc:
    programs: Path
    timeout: int
    file_timeout: int

    def equip(self, rig: Path) -> None:
        pass

    def command(self, scenario: Scenario, out: Path) -> list[str]:
        if scenario.runner == "run":
            command = [f"{self.programs}/dejaroc", "run", *scenario.files, "-j1"]
            command += ["--toolchain", scenario.toolchain, f"--timeout={self.timeout}"]
        else:
            command = [f"{self.programs}/test_rocgdb", "--tests", *scenario.files]
            command += ["--toolchain", scenario.toolchain.replace("gcc", "gnu")]
            command += [f"--default-timeout={self.timeout}"]
        limits = [f"--retry-timeout={self.timeout}", f"--file-timeout={self.file_timeout}"]
        return [*command, *limits, "--gpu=off", f"--out={out}"]

    def disk(self, rig: Path, way: str) -> Path:
        return rig / ("work" if way == "all-full" else "work/tmp")

    def passes(self, scenario: Scenario, rig: Path, out: Path) -> Counter[str]:
        return passes_in(out / scenario.toolchain / "gdb.sum")


@dataclass(frozen=True)
class AmdScript:
    script: Path
    timeout: int

    def equip(self, rig: Path) -> None:
        make = KEEP_ROUNDS.format(make=shutil.which("make"), state=shlex.quote(f"{rig}/state"))
        # It insists on these two, whether the files need them or not.
        missing = {name: "#!/bin/sh\nexit 1\n" for name in ("flang", "hipcc") if not shutil.which(name)}
        for name, text in {"make": make, **missing}.items():
            if not (rig / "bin" / name).exists():
                (rig / "bin" / name).write_text(text, encoding="utf-8")
                (rig / "bin" / name).chmod(0o755)

    def command(self, scenario: Scenario, out: Path) -> list[str]:
        return ["python3", str(self.script), "--tests", *scenario.files, f"--timeout={self.timeout}"]

    def disk(self, rig: Path, way: str) -> Path:
        return rig / SUITE

    def passes(self, scenario: Scenario, rig: Path, out: Path) -> Counter[str]:
        """It always runs both toolchains. To its benefit, a pass in any round counts."""
        passes: Counter[str] = Counter()
        for summary in (rig / "state").glob("*.sum"):
            toolchain = summary.name.split(".")[0]
            passes |= Counter({f"{name} [{toolchain}]": n for name, n in passes_in(summary).items()})
        return passes


Runner = Dejaroc | AmdScript
