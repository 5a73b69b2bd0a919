"""Runs real test files with one seeded fault a run, and counts the green runs that lost a passing check.

Exits 1 on a false green, and 2 if fewer faults struck than were asked for.
"""

import argparse
import os
import shlex
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from measure import DEJAROC
from saboteur.campaign import Campaign, Plan
from saboteur.faults import DISK_WAYS, WAYS
from saboteur.records import AMD, Record, Results, print_summary
from saboteur.rig import private_mounts
from saboteur.runners import SUITE, AmdScript, Dejaroc

# Short, green in GDB 16 and 18, and with many ways to give up quietly.
FILES = (
    "gdb.arch/amd64-byte.exp",
    "gdb.base/attach-twice.exp",
    "gdb.base/auxv.exp",
    "gdb.base/break-on-linker-gcd-function.exp",
    "gdb.base/complex-parts.exp",
    "gdb.base/comprdebug.exp",
    "gdb.base/fixsection.exp",
    "gdb.base/hbreak.exp",
    "gdb.base/msym-bp.exp",
    "gdb.cp/arg-reference.exp",
    "gdb.cp/exceptprint.exp",
    "gdb.dwarf2/dw2-basic.exp",
    "gdb.dwarf2/dw2-double-set-die-type.exp",
    "gdb.fortran/logical.exp",
    "gdb.mi/mi-solib.exp",
    "gdb.python/py-shared.exp",
    "gdb.reverse/next-reverse-bkpt-over-sr.exp",
    "gdb.server/server-run.exp",
    "gdb.threads/corethreads.exp",
    "gdb.threads/switch-threads.exp",
)
# So that a campaign ends even if its faults cannot strike.
TRIALS_PER_RUN = 10


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("trees", metavar="TREE", type=Path, nargs="+", help=f"has bin/rocgdb and {SUITE}")
    add("--runs", type=int, default=1000, help="how many faults must strike; 0 only sums up --results")
    add("--seed", type=int, default=1)
    add("--jobs", "-j", type=int, default=len(os.sched_getaffinity(0)), help="runs at once, besides hangs")
    add("--only", metavar="TRIAL", type=int, help="repeat this trial, and keep its directory")
    add("--bin", metavar="DIR", type=Path, default=DEJAROC.parent, help="has dejaroc and test_rocgdb")
    add("--files", metavar="FILE", nargs="+", default=FILES, help="of the suite; they run in pairs")
    add("--ways", metavar="WAY", nargs="+", choices=WAYS, default=WAYS, help=", ".join(WAYS))
    add("--results", metavar="FILE", type=Path, help="JSON lines; a campaign goes on from what is there")
    add("--keep", metavar="DIR", type=Path, help="work below this directory, where false greens stay")
    add("--timeout", metavar="S", type=int, default=5, help="for one debugger command")
    add("--file-timeout", metavar="S", type=int, default=20, help="for one attempt")
    add("--run-timeout", metavar="S", type=int, default=400, help="after this, a run never ended, and is red")
    add("--amd-script", metavar="PATH", type=Path, help="give AMD's test_rocgdb.py the same faults")
    add("--amd-runs", metavar="N", type=int, default=100, help="how many of them")
    options = parser.parse_args()
    options.trees = [tree.resolve() for tree in options.trees]
    options.bin = options.bin.absolute()
    needed = [tree / "bin/rocgdb" for tree in options.trees]
    needed += [tree / SUITE / file for tree in options.trees for file in options.files]
    needed += [options.bin / "dejaroc", options.bin / "test_rocgdb", *filter(None, [options.amd_script])]
    for path in needed:
        if not path.is_file():
            parser.error(f"{path} is missing")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if set(options.ways) & set(DISK_WAYS) and not private_mounts():
        print("a private mount is not permitted here, so the disk never fills")
        options.ways = tuple(way for way in options.ways if way not in DISK_WAYS)
    return options


def campaign_arguments(options: argparse.Namespace) -> list[str]:
    """All that decides what a trial's number means."""
    arguments = [*map(str, options.trees), f"--seed={options.seed}", f"--bin={options.bin}"]
    arguments += [f"--timeout={options.timeout}", f"--file-timeout={options.file_timeout}"]
    if options.files != FILES:
        arguments += ["--files", *options.files]
    if options.ways != WAYS:
        arguments += ["--ways", *options.ways]
    return arguments


def repeat_command(options: argparse.Namespace, record: Record) -> str:
    command = ["python3", sys.argv[0], *campaign_arguments(options), f"--only={record.trial}"]
    if record.runner == AMD:
        command.append(f"--amd-script={options.amd_script or 'PATH'}")
    return shlex.join(command)


def run_trials(options: argparse.Namespace, work: Path, results: Results) -> None:
    plan = Plan(options.seed, options.trees, options.files, options.ways)
    ours = Dejaroc(options.bin, options.timeout, options.file_timeout)
    theirs = AmdScript(options.amd_script.resolve(), options.timeout) if options.amd_script else None
    campaign = Campaign(plan, ours, theirs, work, options.jobs, options.run_timeout)
    campaign.keeps_all = options.only is not None

    def report(record: Record) -> None:
        results.add(record)
        print(record, *([f"\n  kept in {record.kept}"] if record.kept else []), flush=True)

    def run_missing(numbers: list[int], wanted: int, amd: bool) -> None:
        done = {record.trial for record in results.of(amd)}
        campaign.run((n for n in numbers if n not in done), wanted - len(done), amd, report)

    numbers = range(options.runs * TRIALS_PER_RUN) if options.only is None else [options.only]
    run_missing(list(numbers), options.runs, amd=False)
    if theirs and options.runs:
        struck = [record.trial for record in results.of(amd=False)]
        run_missing(struck, options.amd_runs, amd=True)


def main() -> int:
    options = parse_options()
    if options.only is not None:
        options.runs, options.results = 1, None
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix="sabotage-", dir=options.keep)).resolve()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        (work / "rigs").mkdir()
        results = Results(options.results or work / "rigs/results.jsonl", campaign_arguments(options))
        with suppress(KeyboardInterrupt):
            run_trials(options, work, results)
    finally:
        shutil.rmtree(work / "rigs", ignore_errors=True)
        if not any(work.iterdir()):
            work.rmdir()
    print_summary(results, lambda record: repeat_command(options, record))
    ours = results.of(amd=False)
    if any(record.is_false_green for record in ours):
        return 1
    if len(ours) < options.runs:
        print(f"only {len(ours)} of {options.runs} faults struck")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
