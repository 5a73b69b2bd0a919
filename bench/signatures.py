"""How well signatures group the failed jobs of real upgrades by their causes.

    python3 bench/signatures.py TREE13 TREE16 TREE18 --work DIR [--dejaroc PROGRAM]

Runs the files of signature-causes.tsv, and compares each pair of failed jobs of one upgrade: do they
share a signature, and a cause? The runs stay in DIR. A second call only judges them again, so a change to
signatures can be tried on the same failures.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from measure import DEJAROC

# The suite's version, the debugger's, and further flags.
UPGRADES = {"13-under-16": (13, 16, []), "16-under-18": (16, 18, []), "O2": (16, 16, ["--cflags=-O2"])}


@dataclass
class Job:
    upgrade: str
    file: str
    part: str
    cause: str
    signature: str = ""


def labelled_jobs() -> list[Job]:
    lines = Path(__file__).with_name("signature-causes.tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.reader(
        (line for line in lines if not line.startswith("#")), "excel-tab", quoting=csv.QUOTE_NONE
    )
    return [Job(*row) for row in rows]


def run_upgrade(program: Path, trees: dict[int, Path], upgrade: str, files: list[str], out: Path) -> None:
    suite, debugger, flags = UPGRADES[upgrade]
    command: list[str | Path] = [
        program,
        "run",
        "--toolchain",
        "gcc",
        "--retries",
        "0",
        "--timeout",
        "5",
        "-q",
    ]
    command += ["--testsuite", trees[suite] / "tests/rocgdb/gdb/testsuite"]
    command += ["--gdb", trees[debugger] / "bin/rocgdb", "--out", out, *flags, *files]
    subprocess.run(command, cwd=out.parent, stdout=subprocess.DEVNULL, check=False)


def signatures_in(program: Path, run: Path) -> dict[str, str]:
    """By file."""
    with tempfile.TemporaryDirectory() as empty:
        command: list[str | Path] = [program, "report", run, "--format", "json"]
        report = json.loads(subprocess.run(command, cwd=empty, stdout=subprocess.PIPE, check=False).stdout)
    return {job["file"]: problem["signature"] for problem in report["problems"] for job in problem["jobs"]}


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part} of {whole})" if whole else "none"


def print_row(title: str, jobs: Sequence[Job]) -> None:
    pairs = [(a, b) for a, b in combinations(jobs, 2) if a.upgrade == b.upgrade]
    grouped = sum(a.signature == b.signature for a, b in pairs)
    related = sum(a.cause == b.cause for a, b in pairs)
    both = sum(a.signature == b.signature and a.cause == b.cause for a, b in pairs)
    causes = len({(job.upgrade, job.cause) for job in jobs})
    groups = len({(job.upgrade, job.signature) for job in jobs})
    print(
        f"| {title} | {len(jobs)} | {causes} | {groups} | {share(both, grouped)} | {share(both, related)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trees", nargs=3, type=Path, help="ROCm trees with GDB 13, 16 and 18")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--dejaroc", type=Path, default=DEJAROC)
    parser.add_argument(
        "--show", choices=("tuning", "held-back"), help="list these jobs with their signatures"
    )
    options = parser.parse_args()
    program = options.dejaroc.absolute()
    trees = dict(zip((13, 16, 18), (tree.absolute() for tree in options.trees), strict=True))
    options.work.mkdir(parents=True, exist_ok=True)

    jobs = labelled_jobs()
    for upgrade, part in sorted({(job.upgrade, job.part) for job in jobs}):
        batch = [job for job in jobs if (job.upgrade, job.part) == (upgrade, part)]
        run = options.work.absolute() / f"{upgrade}-{part}"
        if not run.exists():
            run_upgrade(program, trees, upgrade, [job.file for job in batch], run)
        signatures = signatures_in(program, run)
        for job in batch:
            job.signature = signatures.get(job.file, "")
    for job in jobs:
        if not job.signature:
            print(f"Left out, since it did not fail here: {job.file} ({job.upgrade})")
    jobs = [job for job in jobs if job.signature]

    for job in sorted(jobs, key=lambda job: (job.upgrade, job.cause, job.signature)):
        if job.part == options.show:
            print(job.upgrade, job.file, job.cause, job.signature, sep=" | ")
    print("| Sample | Jobs | Causes | Groups | Precision | Recall |\n|---|--:|--:|--:|--:|--:|")
    for part in ("held-back", "tuning"):
        print_row(part, [job for job in jobs if job.part == part])
    for upgrade in UPGRADES:
        print_row(upgrade, [job for job in jobs if job.upgrade == upgrade])
    print_row("all", jobs)


if __name__ == "__main__":
    main()
