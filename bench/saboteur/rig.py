"""A ROCm-style tree of stand-ins, in which one scenario runs again and again under the same paths."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .faults import PARTWAY, VICTIMS, Fault
from .processes import kill_if_within, listed, waits_of
from .runners import SUITE, Runner, Scenario

SOURCES = Path(__file__).resolve().parent
COMPILERS = ("gcc", "g++", "gfortran", "clang", "clang++", "flang")
LINKERS = ("ld", "ld.bfd", "ld.gold", "ld.lld")

# The shell stays in the directory beneath the mount, which gives and then takes the files.
ON_SMALL_DISK = """
disk=$1 work=$2; shift 2
cd "$disk" && mount -t tmpfs -o size=96m small "$disk" && cp -a . "$disk" || exit
(cd / && cd "$work" && exec "$@")
status=$?
rm -f "$disk/filler"
cp -au "$disk/." .
exit $status
"""


class Interrupted(Exception):
    pass


@dataclass(frozen=True)
class Outcome:
    # None if it had to be stopped.
    exit_code: int | None
    passes: Counter[str]
    calls: dict[str, int]
    struck: bool
    seconds: float


@cache
def private_mounts() -> list[str]:
    """The start of a command that may mount a disk for itself alone; empty where that is not permitted."""
    for flags in ("-m", "-rm"):
        mount = ["unshare", flags, "mount", "-t", "tmpfs", "small", str(SOURCES)]
        if shutil.which("unshare") and subprocess.run(mount, capture_output=True).returncode == 0:
            return mount[:2]
    return []


def real_tools(tree: Path) -> dict[str, Path]:
    path = f"{tree}/bin:{tree}/llvm/bin:{tree}/lib/llvm/bin:{os.environ['PATH']}"
    debugger = (tree / "bin/rocgdb").resolve()
    found = {name: shutil.which(name, path=path) for name in (*COMPILERS, *LINKERS, "expect")}
    found["rocgdbserver"] = shutil.which("gdbserver", path=f"{tree}/bin:{debugger.parent}")
    return {"rocgdb": debugger} | {name: Path(tool) for name, tool in found.items() if tool}


class Rig:
    def __init__(self, root: Path, scenario: Scenario, runner: Runner, stop: threading.Event) -> None:
        self.root = root
        self.state = root / "state"
        self.work = root / "work"
        self.scenario = scenario
        self.runner = runner
        self.stop = stop
        self.in_use = threading.Lock()
        self.undisturbed: Outcome | None = None

    def build(self, sources: Path) -> None:
        """`sources` is a copy of the tree's tests, since runners write into the suite."""
        for name in ("bin", "linker", "real", "tests"):
            (self.root / name).mkdir(parents=True)
        subprocess.run(["cp", "-al", sources, self.root / "tests/rocgdb"], check=True)
        compiler = ["gcc", f'-DRIG="{self.root}"', "-fPIC", "-fno-asynchronous-unwind-tables"]
        subprocess.run([*compiler, SOURCES / "tool.c", "-o", self.root / "tool"], check=True)
        subprocess.run([*compiler, "-c", SOURCES / "inferior.c", "-o", self.root / "inferior.o"], check=True)
        for name, tool in real_tools(self.scenario.tree).items():
            (self.root / "real" / name).symlink_to(tool)
            os.link(self.root / "tool", self.root / ("linker" if name in LINKERS else "bin") / name)
        # DejaGnu takes the expect that lies beside runtest.
        (self.root / "bin/runtest").symlink_to(shutil.which("runtest") or "runtest")
        if (self.scenario.tree / "lib").is_dir():
            (self.root / "lib").symlink_to(self.scenario.tree / "lib")
        self.runner.equip(self.root)

    def run_undisturbed(self, limit: float) -> Outcome:
        self.clear()
        out = self.root / "undisturbed-results"
        self.undisturbed = self.run(self.runner.command(self.scenario, out), out, limit, lambda: None)
        self.work.rename(self.root / "undisturbed")
        return self.undisturbed

    def run_with(self, fault: Fault, warm: bool, limit: float, on_hang: Callable[[], None]) -> Outcome:
        assert self.undisturbed
        self.clear()
        if warm:
            shutil.copytree(self.root / "undisturbed/.dejaroc", self.work / ".dejaroc", symlinks=True)
        first = fault.first_call(self.undisturbed.calls)
        plan = f"{fault.way} {first} {sys.maxsize if fault.lasting else first}\n"
        (self.state / f"{fault.victim}.plan").write_text(plan, encoding="utf-8")
        out = self.work / "results"
        command = self.runner.command(self.scenario, out)
        if fault.victim == "disk":
            disk = self.runner.disk(self.root, fault.way)
            (self.state / "filler").symlink_to(disk / "filler")
            command = [
                *private_mounts(),
                "sh",
                "-c",
                ON_SMALL_DISK,
                "sh",
                str(disk),
                str(self.work),
                *command,
            ]

        def watch() -> None:
            if fault.way == "hangs" and (self.state / "struck").exists():
                on_hang()
            for process in listed(self.state / "doomed"):
                if waits_of(process) >= fault.waits and kill_if_within(process, self.root):
                    (self.state / "struck").touch()

        return self.run(command, out, limit, watch, 0.003 if fault.way == PARTWAY else 0.05)

    def keep(self, directory: Path) -> None:
        """Saves the last run beside the undisturbed one."""
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        parts = [self.work, self.state, *self.root.glob("undisturbed*")]
        subprocess.run(["cp", "-a", *filter(Path.exists, parts), directory], check=True)

    def clear(self) -> None:
        for directory in (self.work, self.state, self.root / SUITE / "cache"):
            shutil.rmtree(directory, ignore_errors=True)
        (self.root / SUITE / "gdb.sum").unlink(missing_ok=True)
        (self.work / "tmp").mkdir(parents=True)
        self.state.mkdir()

    def run(
        self, command: list[str], out: Path, limit: float, watch: Callable[[], None], pause: float = 0.05
    ) -> Outcome:
        variables = {
            "PATH": f"{self.root}/bin:{os.environ['PATH']}",
            "HOME": str(self.work),
            "TMPDIR": str(self.work / "tmp"),
            "OUTPUT_ARTIFACTS_DIR": str(self.root),
            "THEROCK_BIN_DIR": str(self.root / "bin"),
        }
        start = time.monotonic()
        with open(self.state / "output.txt", "wb") as output:
            process = subprocess.Popen(
                command,
                cwd=self.work,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            while (exit_code := process.poll()) is None and time.monotonic() < start + limit:
                watch()
                if self.stop.wait(pause):
                    raise Interrupted
        finally:
            self.end(process)
        return Outcome(
            exit_code,
            self.runner.passes(self.scenario, self.root, out),
            {victim: len(listed(self.state / f"{victim}.calls")) for victim in VICTIMS},
            (self.state / "struck").exists(),
            time.monotonic() - start,
        )

    def end(self, process: subprocess.Popen[bytes]) -> None:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        # The debugger and its inferiors have sessions of their own.
        for victim in VICTIMS:
            for stray in listed(self.state / f"{victim}.calls"):
                kill_if_within(stray, self.root)
