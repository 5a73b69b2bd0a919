"""What the benchmarks of the runner share: timing a command, and a scratch suite."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEJAROC = ROOT / "build/bin/dejaroc"


@dataclass
class Cost:
    seconds: float
    # Of the command and all that it waited for.
    cpu_seconds: float
    megabytes: float
    exit_code: int


def measure(
    command: Sequence[str | Path], directory: Path, variables: Mapping[str, str] | None = None
) -> Cost:
    """Runs a command in a directory, whose output.txt takes what it prints."""
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / "output.txt", "a", encoding="utf-8") as output:
        start = time.monotonic()
        process = subprocess.Popen(
            command, cwd=directory, env={**os.environ, **(variables or {})}, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - start, cpu_seconds, usage.ru_maxrss / 1024, process.returncode)


def latest_report(directory: Path) -> Any:
    return json.loads((directory / ".dejaroc/runs/latest/report.json").read_text(encoding="utf-8"))


def write_suite(suite: Path, files: Mapping[str, str], library: Path = ROOT / "testsuites") -> Path:
    """Makes a suite of these test files on another suite's library."""
    for name in ("lib", "config"):
        if (library / name).exists():
            shutil.copytree(library / name, suite / name, dirs_exist_ok=True)
    for name, text in files.items():
        (suite / name).parent.mkdir(parents=True, exist_ok=True)
        (suite / name).write_text(text, encoding="utf-8")
    return suite
