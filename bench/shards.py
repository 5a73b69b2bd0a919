"""Simulates shards from measured timings: how much longer than the best possible is the longest one?

The split is the program's own, read from the record of a shard that is stopped before it runs anything.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Key = tuple[str, str, str]
Timings = dict[Key, float]
TARGET = 1.10


def key_of(job: Any) -> Key:
    return job["file"], job["toolchain"], job["board"]


def split(suite: Path, jobs: Timings, count: int, known: Timings) -> list[list[Key]]:
    def listing(timings: Timings) -> str:
        rows = [
            {"file": file, "toolchain": toolchain, "board": board, "seconds": seconds, "failed": False}
            for (file, toolchain, board), seconds in timings.items()
        ]
        return json.dumps({"format": 1, "jobs": rows})

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "jobs.json").write_text(listing(jobs))
        Path(scratch, "timings.json").write_text(listing(known))
        flags = [f"--shard=1/{count}", "--jobs-file=jobs.json", "--timings=timings.json", "--deadline=0.001"]
        command = [str(ROOT / "build/bin/dejaroc"), "run", f"--testsuite={suite}", *flags, "--out=shard"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode == 2:
            sys.exit(done.stderr)
        record = json.loads(Path(scratch, "shard/run.json").read_text())
    return [[key_of(job["key"]) for job in shard] for shard in record["shard"]["split"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="the gdb/testsuite directory that was timed")
    parser.add_argument("--timings", type=Path, default=ROOT / "bench/dwarf2-timings.json")
    parser.add_argument("--shards", type=int, default=8)
    options = parser.parse_args()
    true = {key_of(job): job["seconds"] for job in json.loads(options.timings.read_text())["jobs"]}
    count = options.shards
    # No split beats an even share, or the longest job.
    best = max(sum(true.values()) / count, *true.values())

    def longest(shards: list[list[Key]]) -> float:
        assert sorted(key for shard in shards for key in shard) == sorted(true)
        return max(sum(true[key] for key in shard) for shard in shards)

    def balanced_by(known: Timings) -> float:
        return longest(split(options.suite.resolve(), true, count, known))

    draw = random.Random(1)
    stale = [balanced_by({key: s * draw.uniform(0.8, 1.2) for key, s in true.items()}) for _ in range(20)]
    results = {
        "--timings": balanced_by(true),
        "--timings, each off by up to 20% (median of 20)": statistics.median(stale),
        "--timings, each off by up to 20% (worst of 20)": max(stale),
        "no timings": balanced_by({}),
        "dealt in turn by name, for comparison": longest([sorted(true)[i::count] for i in range(count)]),
    }
    print(f"{len(true)} jobs, {sum(true.values()):.0f} s; no split into {count} beats {best:.1f} s")
    for name, seconds in results.items():
        print(f"{name:50} {seconds:6.1f} s  {100 * (seconds / best - 1):+5.1f}%")
    return 0 if results["--timings"] <= TARGET * best else 1


if __name__ == "__main__":
    sys.exit(main())
