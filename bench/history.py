"""Measures import, diff, history, flaky and triage, and what a repeated run adds to the database.

    scripts/build fill_database && python3 bench/history.py [--database FILE]

Filling a database with 2,000 runs takes about a minute; --database keeps one for the next time.
Exits 1 if a figure misses its target.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
REPEATS = 5


def write_sum(path: Path, checks: int, seed: int) -> Path:
    """25 checks to a file. One in twenty fails, and the seed turns another one in a hundred."""
    steady, varying = random.Random(0), random.Random(seed)
    lines = ["Test run by bench on Mon Jan  1 12:00:00 2024", "", "\t\t=== gdb tests ===", ""]
    failures = 0
    for number in range(checks):
        file = f"gdb.base/file-{number // 25}.exp"
        if number % 25 == 0:
            lines.append(f"Running /src/gdb/testsuite/{file} ...")
        fails = (steady.random() < 0.05) != (varying.random() < 0.01)
        failures += fails
        lines.append(
            f"{'FAIL' if fails else 'PASS'}: {file}: frame {number % 7}: print value_{number}.member"
        )
    lines += ["", "\t\t=== gdb Summary ===", ""]
    lines += [f"# of expected passes\t\t{checks - failures}", f"# of unexpected failures\t{failures}"]
    path.write_text("\n".join(lines) + "\n")
    return path


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(name: str, target: float, arguments: Callable[[int], list[str | Path]], exit_code: int = 0) -> bool:
    walls, cpus = [], []
    for repeat in range(REPEATS):
        wall, cpu = time.perf_counter(), cpu_seconds()
        done = subprocess.run([BUILD / "bin/dejaroc", *arguments(repeat)], stdout=subprocess.DEVNULL)
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds() - cpu)
        if done.returncode != exit_code:
            sys.exit(f"{name}: dejaroc exited with {done.returncode}")
    wall, cpu = statistics.median(walls), statistics.median(cpus)
    print(f"{name:42} {wall:6.3f} s   CPU {cpu:6.3f} s   target {target} s", flush=True)
    return wall < target


def fill(database: Path, runs: int) -> int:
    subprocess.run([BUILD / "fill_database", database, str(runs)], check=True)
    return database.stat().st_size


def grown(name: str, growth: float) -> bool:
    print(f"{name:42} {growth / 1000:6.0f} kB{'':16} target 200 kB", flush=True)
    return growth < 200_000


def growth_by_import(source: Path, database: Path) -> int:
    """Imports the same results again under the next day's date."""
    later = source.with_name("later.sum")
    later.write_text(source.read_text().replace("Mon Jan  1", "Tue Jan  2", 1))
    sizes = []
    for path in (source, later):
        command: list[str | Path] = [BUILD / "bin/dejaroc", "import", path, "--db", database]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        sizes.append(database.stat().st_size)
    return sizes[1] - sizes[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--database", type=Path, help="one with 2,000 runs; made if it is not there")
    given = parser.parse_args().database
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        million = write_sum(scratch / "million.sum", 1_000_000, 1)
        crlf = scratch / "crlf.sum"
        crlf.write_bytes(million.read_bytes().replace(b"\n", b"\r\n"))
        old, new = (write_sum(scratch / f"{seed}.sum", 28_000, seed) for seed in (1, 2))
        big = given or scratch / "big.sqlite"
        if not big.exists():
            fill(big, 2000)
        first = fill(scratch / "runs.sqlite", 1)
        met = [
            timed("import 1,000,000 checks", 3, lambda n: ["import", million, "--db", scratch / f"{n}.db"]),
            timed(
                "the same, saved with CRLF", 3, lambda n: ["import", crlf, "--db", scratch / f"crlf{n}.db"]
            ),
            timed("diff two files of 28,000 checks", 0.3, lambda _: ["diff", old, new], exit_code=1),
            timed("history among 2,000 runs", 0.2, lambda _: ["history", "file-003", "--db", big]),
            timed("flaky among 2,000 runs", 0.2, lambda _: ["flaky", "--db", big]),
            timed("triage among 2,000 runs", 0.3, lambda _: ["triage", "--db", big]),
            grown("a repeated run of 28,000 checks adds", (fill(scratch / "runs.sqlite", 10) - first) / 10),
            grown("a repeated import of 28,000 checks adds", growth_by_import(old, scratch / "imports.db")),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
