"""Times every page and route of `dejaroc serve` on a large database, alone and beside 8 uploaders.

    scripts/build fill_database && python3 bench/service.py [--db FILLED.sqlite]

Each request names a run, a file or a text at random, on a new connection, and takes gzip as a browser does.
"""

import argparse
import http.client
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

BUILD = Path(__file__).resolve().parent.parent / "build"
TARGET_MS = 100
UPLOADERS = 8
UPLOADS = 64
PAGES = [
    "/overview",
    "/runs?offset={number}",
    "/runs/{run}",
    "/runs/{run}/jobs",
    "/runs/{run}/job?file=gdb.dwarf2/file-007.exp&toolchain=llvm",
    "/runs/{run}/log?name=llvm/unix/gdb.dwarf2/file-007/1/gdb.log",
    "/test?file=file-{number:03}",
    "/test?file=file-{number:03}&check={check}",
    "/flaky",
    "/expectations",
    "/compare?before={other}&after={run}",
    "/search?q=value_{number}",
]
ROUTES = [*PAGES, *(f"/api/v1{page}" for page in PAGES), "/api/v1/runs/{run}/document", "/api/v1/health"]


def run_ids(database: Path) -> list[str]:
    with closing(sqlite3.connect(database)) as connection:
        return [row[0] for row in connection.execute("SELECT id FROM runs ORDER BY seq")]


def percentile(times: list[float], share: float) -> float:
    return sorted(times)[min(len(times) - 1, int(share * len(times)))]


class Bench:
    def __init__(self, database: Path) -> None:
        self.runs = run_ids(database)
        self.random = random.Random(1)
        self.env = os.environ | {"DEJAROC_TOKEN": "bench"}
        command = [str(BUILD / "bin/dejaroc"), "serve", "--db", str(database), "--port", "0"]
        self.server = subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert self.server.stdout
        self.url = self.server.stdout.readline().split()[-1]

    def cpu_ms(self) -> float:
        fields = Path(f"/proc/{self.server.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")

    def time_ms(self, route: str) -> float:
        number = self.random.randrange(350)
        run, other = self.random.sample(self.runs, 2)
        path = route.format(
            run=run, other=other, number=number, check=quote(f"frame 0: print value_{number}.member[0]")
        )
        start = time.perf_counter()
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=60)) as connection:
            connection.request("GET", path, headers={"Accept-Encoding": "gzip, br"})
            response = connection.getresponse()
            response.read()
        assert response.status == 200, f"{path}: {response.status}"
        return (time.perf_counter() - start) * 1000

    def routes(self, requests: int) -> float:
        print(f"{len(self.runs)} runs, {requests} requests a route; milliseconds\n median     95%     CPU")
        worst = 0.0
        for route in ROUTES:
            cpu = self.cpu_ms()
            times = [self.time_ms(route) for _ in range(requests)]
            cpu = (self.cpu_ms() - cpu) / requests
            print(f"{percentile(times, 0.5):7.1f} {percentile(times, 0.95):7.1f} {cpu:7.1f}  {route}")
            worst = max(worst, percentile(times, 0.95))
        return worst

    def upload(self, source: Path, run: str) -> str:
        command = [
            str(BUILD / "bin/dejaroc"),
            "upload",
            run,
            self.url,
            "--db",
            str(source),
            "--format",
            "json",
        ]
        # They stand for other machines, so they get only the CPU time that the server leaves.
        output = subprocess.check_output(["nice", "-n", "19", *command], env=self.env, timeout=300)
        return str(json.loads(output)["outcome"])

    def uploads(self, source: Path) -> list[str]:
        runs = run_ids(source)[-UPLOADS:]
        times: list[float] = []
        start = time.perf_counter()
        with ThreadPoolExecutor(UPLOADERS) as pool:
            results = [pool.submit(self.upload, source, run) for run in runs]
            while not all(result.done() for result in results) and len(times) < 10_000:
                times.append(self.time_ms(PAGES[len(times) % len(PAGES)]))
        assert [result.result() for result in results] == ["stored"] * UPLOADS
        print(f"{UPLOADERS} uploaders stored {UPLOADS} runs in {time.perf_counter() - start:.1f} s")
        median, slow = percentile(times, 0.5), percentile(times, 0.95)
        print(f"{len(times)} pages meanwhile: median {median:.0f} ms, 95% {slow:.0f} ms")
        return runs


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--db", type=Path, help="made by fill_database; it is copied (default: make 2000 runs)"
    )
    parser.add_argument("--requests", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        database, source = Path(work, "server.sqlite"), Path(work, "source.sqlite")
        if options.db:
            shutil.copy(options.db, database)
        else:
            subprocess.run([BUILD / "fill_database", database, "2000"], check=True)
        shutil.copy(database, source)
        subprocess.run([BUILD / "fill_database", source, str(UPLOADS)], check=True)
        bench = Bench(database)
        try:
            worst = bench.routes(options.requests)
            uploaded = bench.uploads(source)
            status = Path(f"/proc/{bench.server.pid}/status").read_text()
            print(f"Peak memory of the server: {int(status.split('VmHWM:')[1].split()[0]) // 1024} MB")
        finally:
            bench.server.kill()
            bench.server.wait()
        lost = set(uploaded) - set(run_ids(database))
    print(
        f"Lost after kill -9: {len(lost)}. Slowest 95th percentile: {worst:.0f} ms, of {TARGET_MS} allowed."
    )
    return 0 if worst < TARGET_MS and not lost else 1


if __name__ == "__main__":
    sys.exit(main())
