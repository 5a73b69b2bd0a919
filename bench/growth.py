"""Shows what ten times the jobs, entries, failures or runs cost in each command and page.

    python3 bench/growth.py [--size 2000] [--repeats 3] [--only jobs|runs] [--program FILE]

Times are CPU times, user and system, and the least of the repeats. The server is then asked for a large
run's page again and again, for its wall time and its memory. Exits 1 if a figure misses its target.
"""

import argparse
import http.client
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import made_up_runs as made_up
from measure import DEJAROC, measure

MOST_RATIO = 12
# Below this, a time is mostly noise.
LEAST_SECONDS = 0.02
PAGE_SECONDS = 0.2
VIEWS = 40
CHECKS = 20
SHARDS = 4
TOKEN = {"DEJAROC_TOKEN": "bench"}
FILE = made_up.file_name(0)


@dataclass
class Command:
    """In its words, {n} is a name that is new for each repeat, and {url} is an empty server."""

    name: str
    words: str
    exit_code: int = 0
    # A file that is first copied to {n}.
    copy: str = ""


# The database has two nights with 1% of their jobs failing, and then a run in which half of them fail.
NIGHT, BROKEN = made_up.run_id(1), made_up.run_id(2)
SELECTION = "--testsuite suite gdb.d* --toolchain gcc,other=gcc:g++:gfortran --db {n}.db"
JOB_COMMANDS = [
    Command("list", f"list {SELECTION}"),
    Command("run, to its first job", f"run {SELECTION} --xfail known.json --fail-fast --retries 0 -j1", 1),
    *(
        Command(f"report, {form}", f"report {BROKEN} --db db --format {form}", 1)
        for form in ("text", "json", "junit", "markdown")
    ),
    Command("report with a baseline", f"report {BROKEN} --db db --baseline {NIGHT} --xfail known.json", 1),
    Command("diff", f"diff {NIGHT} {BROKEN} --db db --all", 1),
    Command("merge", "merge shards --db {n}.db --out {n}", 1),
    Command("import a run", f"import runs/{BROKEN} --db {{n}}.db"),
    Command("import a .sum", "import all.sum --xfail known.json --db {n}.db"),
    Command("upload, with the server", f"upload {BROKEN} {{url}} --db db"),
    Command("history", f"history {FILE} --db db"),
    Command("flaky", "flaky --all --db db"),
    Command("triage", "triage --db db"),
    Command("xfail list", "xfail list --xfail known.json --db db"),
    Command(
        "xfail accept", f"xfail accept runs/{BROKEN} --xfail {{n}} --reason r --db {{n}}.db", 0, "known.json"
    ),
    Command("xfail prune", "xfail prune --xfail {n} --runs 2 --apply --db db", 0, "known.json"),
    Command("xfail export", "xfail export --xfail known.json --format json --db db"),
    Command("xfail import", "xfail import known.json --db {n}.db"),
    Command("gc", "gc --keep 1 --runs runs --dry-run --db db"),
]
RUN_COMMANDS = [
    Command("import", "import runs --db {n}.db"),
    Command(
        "run, to its first job", "run --testsuite suite gdb.d0 --toolchain gcc --retries 0 --db {n}", 1, "db"
    ),
    Command("report", "report --db db --baseline branch=main", 1),
    Command("history", f"history {FILE} --all --db db"),
    Command("flaky", "flaky --all --db db"),
    Command("triage", "triage --db db"),
    Command("xfail prune", "xfail prune --xfail known.json --runs 1000000 --db db"),
    Command("gc", "gc --keep 1 --runs {n}.d --db {n}", 0, "db"),
]
PAGES = ["/overview", "/triage", "/runs", f"/test?file={FILE}", "/flaky", "/search?q=value_1"]
JOB_PAGES = [
    *(f"/runs/{NIGHT}{tail}" for tail in ("", "?files=all", "/jobs", f"/job?file={FILE}&toolchain=gcc")),
    f"/runs/{BROKEN}",
    f"/api/v1/runs/{BROKEN}",
    f"/api/v1/runs/{NIGHT}/document",
    "/compare",
    "/expectations",
    *PAGES,
]
RUN_PAGES = ["/runs/latest", "/compare", "/expectations", *PAGES]


def nightly(file: int, _toolchain: str) -> bool:
    return file % 100 == 0


def broken(_file: int, toolchain: str) -> bool:
    return toolchain == "gcc"


def sound(_file: int, _toolchain: str) -> bool:
    return False


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.url = process.stdout.readline().split()[-1]
        self.proc = Path(f"/proc/{process.pid}")

    def cpu_seconds(self) -> float:
        return sum(int(path.read_text().split()[0]) for path in self.proc.glob("task/*/schedstat")) / 1e9

    def megabytes(self, field: str) -> int:
        return int((self.proc / "status").read_text().split(f"{field}:")[1].split()[0]) // 1024

    def view(self, path: str) -> tuple[float, float]:
        """Its CPU time and its wall time."""
        cpu, start = self.cpu_seconds(), time.perf_counter()
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=600)) as connection:
            connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
            response = connection.getresponse()
            response.read()
        wall = time.perf_counter() - start
        assert response.status == 200, f"{path}: {response.status}"
        # The server gives its memory back after it has answered.
        time.sleep(0.05)
        return self.cpu_seconds() - cpu, wall


@dataclass
class Bench:
    program: Path
    repeats: int
    names: int = 0

    @contextmanager
    def serving(self, database: Path) -> Iterator[Server]:
        command: list[str | Path] = [self.program, "serve", "--db", database, "--port", "0"]
        with subprocess.Popen(
            command, env=os.environ | TOKEN, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                yield Server(process)
            finally:
                process.kill()

    def cost(self, command: Command, work: Path) -> float:
        self.names += 1
        name = f"new-{self.names}"
        if command.copy:
            shutil.copy(work / command.copy, work / name)
        if "{n}.d " in command.words:
            shutil.copytree(work / "runs", work / f"{name}.d", copy_function=os.link)
        (work / "output.txt").unlink(missing_ok=True)
        with ExitStack() as stack:
            has_server = "{url}" in command.words
            server = stack.enter_context(self.serving(work / f"{name}.db")) if has_server else None
            words = command.words.format(n=name, url=server.url if server else "").split()
            cost = measure([self.program, *words], work, TOKEN)
            seconds = cost.cpu_seconds + (server.cpu_seconds() if server else 0)
        if cost.exit_code != command.exit_code:
            sys.exit(f"{words} exited with {cost.exit_code}:\n{(work / 'output.txt').read_text()[-2000:]}")
        for path in work.glob(f"{name}*"):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        return seconds

    def make_jobs(self, work: Path, jobs: int) -> None:
        files = range(jobs // len(made_up.TOOLCHAINS))
        entries = made_up.entries_for(jobs)
        lists = [{"name": "known", "version": "1", "entries": entries}]
        for number, fails in enumerate([nightly, nightly, broken]):
            directory = work / "runs" / made_up.run_id(number)
            made_up.write_run(directory, number, files, CHECKS, fails, expectations=lists)
        split = [made_up.jobs_of(files[index::SHARDS]) for index in range(SHARDS)]
        for index in range(SHARDS):
            more = {"expectations": lists, "shard": {"index": index + 1, "split": split}}
            made_up.write_run(work / f"shards/{index}", index, files[index::SHARDS], CHECKS, broken, **more)
        made_up.write_list(work / "known.json", entries)
        made_up.write_sum(work / "all.sum", jobs, CHECKS)
        made_up.write_failing_suite(work / "suite", len(files))
        self.cost(Command("", "import runs --db db"), work)

    def make_runs(self, work: Path, runs: int) -> None:
        """Each has four jobs, of which two fail in every third run and in the last."""
        for number in range(runs):
            fails = nightly if (runs - 1 - number) % 3 == 0 else sound
            made_up.write_run(work / "runs" / made_up.run_id(number), number, range(2), 4, fails)
        made_up.write_list(work / "known.json", made_up.entries_for(4))
        made_up.write_failing_suite(work / "suite", 1)
        self.cost(Command("", "import runs --db db"), work)

    def ratios(self, commands: list[Command], pages: list[str], sizes: list[Path]) -> bool:
        met = []
        for command in commands:
            times = [[self.cost(command, work) for work in sizes] for _ in range(self.repeats)]
            met.append(show_ratio(command.name, times))
        with self.serving(sizes[0] / "db") as small, self.serving(sizes[1] / "db") as large:
            for page in pages:
                times = [[small.view(page)[0], large.view(page)[0]] for _ in range(self.repeats)]
                met.append(show_ratio(page, times))
        return all(met)

    def repeated_views(self, database: Path) -> bool:
        met = True
        for page in (f"/runs/{NIGHT}", f"/runs/{BROKEN}"):
            with self.serving(database) as server:
                first, peak = server.view(page), server.megabytes("VmHWM")
                median = sorted(server.view(page) for _ in range(VIEWS))[VIEWS // 2]
                last_peak, kept = server.megabytes("VmHWM"), server.megabytes("VmRSS")
            print(f"\n{page} on a new server")
            for name, (cpu, wall) in (("first view", first), (f"median of {VIEWS} more", median)):
                print(f"  {name}: {wall * 1000:.0f} ms, CPU {cpu * 1000:.0f} ms")
            print(f"  peak memory {peak} MB after the first, {last_peak} MB after all; {kept} MB kept")
            met = met and first[0] < PAGE_SECONDS and last_peak < 2 * peak
        return met


def show_ratio(name: str, times: list[list[float]]) -> bool:
    small, large = min(pair[0] for pair in times), min(pair[1] for pair in times)
    met = large < LEAST_SECONDS or large / small <= MOST_RATIO
    print(f"{small:8.3f} {large:8.3f} {large / small:6.1f}{' ' if met else '!'} {name}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=2000, help="the smaller of the two sizes")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["jobs", "runs"])
    parser.add_argument("--program", type=Path, default=DEJAROC)
    options = parser.parse_args()
    bench = Bench(options.program.absolute(), options.repeats)
    met = []
    for kind, make, commands, pages in (
        ("jobs", bench.make_jobs, JOB_COMMANDS, JOB_PAGES),
        ("runs", bench.make_runs, RUN_COMMANDS, RUN_PAGES),
    ):
        if options.only not in (None, kind):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            sizes = [Path(scratch, str(size)) for size in (options.size, 10 * options.size)]
            for work in sizes:
                make(work, int(work.name))
            print(f"\n{sizes[0].name:>8} {sizes[1].name:>8}  ratio  CPU seconds by the number of {kind}")
            met.append(bench.ratios(commands, pages, sizes))
            if kind == "jobs":
                met.append(bench.repeated_views(sizes[1] / "db"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
