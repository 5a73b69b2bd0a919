"""Replays recorded durations through the real runner, with more workers and GPUs than this machine has."""

import argparse
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import DEJAROC, ROOT, latest_report, measure, write_suite

# The bundled kernel tests under each compiler, on an NVIDIA H200. nvcc takes about BUILD seconds of each,
# and the rest is spent under the GPU lock.
KERNEL_SECONDS = (3.04, 2.98, 4.72, 4.79, 4.59, 4.47, 3.26, 3.12, 4.67, 4.91, 3.02, 3.45, 3.00, 3.14)
BUILD = 2.3
# With these, there are about as many as ROCgdb has files.
COPIES = 8
# Seconds between the starts of two cases. They overlap, since they sleep after their first seconds.
STAGGER = 10


@dataclass
class Job:
    file: str
    build: float
    hold: float = 0


def dwarf2_jobs() -> list[Job]:
    recorded = json.loads(Path(__file__).with_name("dwarf2-timings.json").read_text(encoding="utf-8"))["jobs"]
    return [Job(f"gdb.dwarf2/{n}.exp", job["seconds"]) for n, job in enumerate(recorded)]


def kernel_jobs() -> list[Job]:
    return [
        Job(f"gdb.rocm/{n}.exp", BUILD, seconds - BUILD) for n, seconds in enumerate(KERNEL_SECONDS * COPIES)
    ]


def replay(jobs: list[Job], workers: int, gpus: int) -> tuple[float, float]:
    """The seconds from the first job's start to the last one's end, and the runner's own CPU seconds."""
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        work = Path(scratch)
        locking = "with_rocm_gpu_lock {}\n"
        files = {job.file: f"# {job.build:.3f} {job.hold:.3g}\n{locking if job.hold else ''}" for job in jobs}
        timings = [
            {
                "file": job.file,
                "toolchain": "gcc",
                "board": "unix",
                "seconds": job.build + job.hold,
                "failed": False,
            }
            for job in jobs
        ]
        (work / "history.json").write_text(json.dumps({"format": 1, "jobs": timings}))
        command: list[str | Path] = [
            DEJAROC,
            "run",
            "--testsuite",
            write_suite(work / "testsuite", files),
            "-q",
        ]
        command += [
            "--toolchain",
            "gcc",
            f"-j{workers}",
            "--history",
            "history.json",
            "--scratch",
            work,
            "--no-cache",
        ]
        command += [
            "--gpus",
            ",".join(map(str, range(gpus))),
            "--gpu-probe",
            "true",
            "--lock-dir",
            work / "locks",
        ]
        command += sorted({job.file.split("/")[0] for job in jobs})
        cost = measure(command, work, {"PATH": f"{ROOT / 'bench/replay'}:{os.environ['PATH']}"})
        if cost.exit_code != 0:
            sys.exit((work / "output.txt").read_text())
        attempts = [attempt for job in latest_report(work)["jobs"] for attempt in job["attempts"]]
    end = max(one["started"] + one["seconds"] + one["waited"] for one in attempts)
    own = cost.cpu_seconds - sum(one["cpu_seconds"] for one in attempts)
    return end - min(one["started"] for one in attempts), own


def row(title: str, jobs: list[Job], workers: int, gpus: int) -> str:
    bounds = {
        "the longest file": max(job.build + job.hold for job in jobs),
        "the GPU time": BUILD + sum(job.hold for job in jobs) / gpus,
        "the workers' time": sum(job.build for job in jobs) / workers,
    }
    bound, least = max(bounds.items(), key=lambda item: item[1])
    seconds, _ = replay(jobs, workers, gpus)
    times = f"{least:.1f} s, {bound} | {seconds:.1f} s | {seconds / least - 1:.1%}"
    return f"| {title} | {workers} | {gpus} | {times} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", type=int, nargs="*", default=[1, 2, 4, 8])
    parser.add_argument("--workers", type=int, nargs="*", default=[64, 256])
    options = parser.parse_args()
    cases = [
        ("Both", dwarf2_jobs() + kernel_jobs(), j, gpus) for gpus in options.gpus for j in options.workers
    ]
    cases += [("gdb.rocm", kernel_jobs(), max(options.workers), gpus) for gpus in options.gpus if gpus > 2]
    with ThreadPoolExecutor(len(cases) + 1) as pool:
        rows = []
        for case in cases:
            rows.append(pool.submit(row, *case))
            time.sleep(STAGGER)
        for result in rows:
            print(result.result(), flush=True)

    workers = max(options.workers)
    many = [Job(f"gdb.base/{n}.exp", 4 + n % 9) for n in range(8 * workers)]
    seconds, own = replay(many, workers, 1)
    busy = sum(job.build for job in many) / (workers * seconds)
    print(f"{len(many)} jobs of 4 to 12 s keep {workers} workers {busy:.1%} busy", end="; ")
    print(f"the runner takes {own / len(many) * 1000:.1f} ms of CPU time for each")


if __name__ == "__main__":
    main()
