"""Shows dejaroc's jobs as pytest items; see docs/guides/pytest.md.

pytest selects the jobs and reports them. One dejaroc run schedules and judges them, and says what each
outcome is.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

Json = dict[str, Any]

# These bear on which jobs there are, so `dejaroc list` gets them too.
PLACES = {
    "testsuite": ("DIR", "collect the jobs of this DejaGnu suite"),
    "gdb": ("PATH", "the debugger"),
    "rocm": ("DIR", "a ROCm tree"),
    "toolchain": ("NAME,...", "the toolchains (default: gcc,llvm)"),
    "board": ("'BOARD ...'", "the target boards (default: unix)"),
}
MARKERS = {"gpu": "needs a GPU", "gcc": "is built with GCC", "llvm": "is built with LLVM"}
# An argument such as gdb.base, gdb.base/break.exp or gdb.base/break.exp[llvm], and no Python test.
SUITE_PART = re.compile(r"(?!.*\.py($|::))(.*\.exp(\[.*])?|(.*/)?gdb\.[^/]+/?)")
# In pytest's cache: for each item that failed last, the jobs that it stands for.
FAILED_JOBS = "dejaroc/failed"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("dejaroc", "GDB's DejaGnu suite, run by dejaroc")
    group.addoption("--dejaroc", action="store_true", help="collect the jobs of the suite that dejaroc finds")
    for name, (word, meaning) in PLACES.items():
        group.addoption(f"--dejaroc-{name}", metavar=word, help=meaning)
    group.addoption("--dejaroc-args", metavar="FLAGS", default="", help="more flags for `dejaroc run`")
    group.addoption("--dejaroc-program", metavar="PATH", help="the dejaroc program")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.dejaroc or config.option.dejaroc_testsuite is not None:
        config.pluginmanager.register(Jobs(config), "dejaroc-jobs")


def find_program(given: str | None) -> str:
    installed = Path(__file__).parent / "prefix/bin/dejaroc"
    program = shutil.which(given) if given else shutil.which(installed) or shutil.which("dejaroc")
    if program is None:
        raise pytest.UsageError(f"cannot find the program {given or 'dejaroc'}; give --dejaroc-program PATH")
    return os.path.abspath(program)


def name_of(job: Json) -> str:
    board = "" if job["board"] == "unix" else f"-{job['board']}"
    return f"{job['file']}[{job['toolchain']}{board}]"


def is_named(job: Json, word: str) -> bool:
    """The word is the job's id, whose file may lack its directory."""
    return f"/{name_of(job)}".endswith(f"/{word}")


class Job(pytest.Item):
    # The item `verdict` stands for all the jobs of its run.
    jobs: list[Json]
    result: Json

    def place(self) -> tuple[Path, int] | None:
        """The line of the test file, from 1, at which the job failed."""
        placed = [one for one in self.result.get("failures", []) if one["place"]]
        if not placed:
            return None
        first = min(placed, key=lambda one: (one["expected"], one["in_baseline"], one["follows"]))
        file, _, line = first["place"].rpartition(":")
        return self.path.parents[self.jobs[0]["file"].count("/")] / file, int(line)

    def runtest(self) -> None:
        if self.result["outcome"] == "xfail":
            pytest.xfail(self.result["message"])
        if self.result["outcome"] == "fail":
            pytest.fail(self.result["text"], pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        # pytest would turn the dots of a title that equals the id into "::".
        return self.path, 0, self.name.replace("[", " [", 1)


class Jobs:
    def __init__(self, config: pytest.Config) -> None:
        option = config.option
        if getattr(option, "dist", "no") != "no":
            raise pytest.UsageError("dejaroc has its own workers: leave out -n, or give --dejaroc-args=-jN")
        for name, meaning in MARKERS.items():
            config.addinivalue_line("markers", f"{name}: a dejaroc job that {meaning}")
        self.program = find_program(option.dejaroc_program)
        self.directory = config.invocation_params.dir
        try:
            words = shlex.split(option.dejaroc_args)
        except ValueError as error:
            raise pytest.UsageError(f"--dejaroc-args: {error}") from None
        dashes = words.index("--") if "--" in words else len(words)
        self.run_flags = words[:dashes] + (["--fail-fast"] if option.maxfail == 1 else [])

        self.wanted = [word for word in option.file_or_dir or [] if SUITE_PART.fullmatch(word)]
        config.args = [word for word in option.file_or_dir or [] if word not in self.wanted]
        places = {name: getattr(option, f"dejaroc_{name}") for name in PLACES}
        self.tests = [
            word.partition(".exp[")[0] + ".exp" if ".exp[" in word else word for word in self.wanted
        ]
        self.flags = [f"--{name}={value}" for name, value in places.items() if value is not None]
        self.runtest_args = words[dashes:]
        self.summary: list[str] = []
        self.cache = getattr(config, "cache", None)
        self.failed: dict[str, list[Json]] = self.cache.get(FAILED_JOBS, {}) if self.cache else {}

    @property
    def selection(self) -> list[str]:
        return [*self.tests, *self.flags, *self.runtest_args]

    def plan(self) -> Json:
        command = [self.program, "list", "--format=json", *self.selection]
        listed = subprocess.run(command, cwd=self.directory, capture_output=True, encoding="utf-8")
        if listed.returncode != 0:
            raise pytest.UsageError(listed.stderr.strip())
        plan: Json = json.loads(listed.stdout)
        return plan

    def plan_last_failed(self, config: pytest.Config) -> Json:
        """--lf only chooses among what is collected, and the default selection may lack the failures."""
        last_failed = config.cache.get("cache/lastfailed", {})
        python_files = {config.rootpath / name.partition("::")[0] for name in last_failed}
        config.args = sorted(str(path) for path in python_files if path.suffix == ".py" and path.exists())
        plan = self.plan()
        jobs = [job for name in last_failed for job in self.failed.get(name, [])]
        jobs = [job for job in jobs if Path(plan["suite"], job["file"]).exists()]
        if not jobs:
            return plan
        self.tests = sorted({job["file"] for job in jobs})
        if config.option.dejaroc_board is None:
            self.flags += sorted({f"--board={job['board']}" for job in jobs})
        plan = self.plan()
        toolchains = {job["toolchain"] for job in plan["jobs"]}
        lost = [job for job in jobs if job["toolchain"] not in toolchains]
        if lost and config.option.dejaroc_toolchain is None:
            raise pytest.UsageError(
                f"--lf cannot rerun {name_of(lost[0])}: give its --dejaroc-toolchain again"
            )
        return plan

    def collect(self, session: pytest.Session) -> list[Job]:
        option = session.config.option
        only_last_failed = getattr(option, "lf", False) and not option.file_or_dir
        plan = self.plan_last_failed(session.config) if only_last_failed else self.plan()
        ids = {word for word in self.wanted if ".exp[" in word}
        narrowed = {word.partition("[")[0] for word in ids} - set(self.wanted)
        if unknown := [word for word in ids if not any(is_named(job, word) for job in plan["jobs"])]:
            raise pytest.UsageError(f"the suite has no job {min(unknown)}")
        items = []
        for job in plan["jobs"]:
            name = name_of(job)
            is_narrowed = any(f"/{job['file']}".endswith(f"/{file}") for file in narrowed)
            if is_narrowed and not any(is_named(job, word) for word in ids):
                continue
            item = Job.from_parent(session, name=name, nodeid=name, path=Path(plan["suite"], job["file"]))
            item.jobs = [job]
            for marker in MARKERS:
                if job["gpu"] if marker == "gpu" else job["toolchain"] == marker:
                    item.add_marker(marker)
            items.append(item)
        return items

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.items = self.collect(session)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if isinstance(collector, pytest.Session):
            outcome.get_result().result.extend(self.items)

    @contextlib.contextmanager
    def running(self, jobs: list[Json]) -> Generator[Generator[Json, None, None], None, None]:
        """Yields the events of a run, and last its exit. Leaving the block ends it with all its processes."""
        with tempfile.NamedTemporaryFile("w") as listing, tempfile.TemporaryFile() as output:
            json.dump({"format": 1, "jobs": jobs}, listing)
            listing.flush()
            reader, writer = os.pipe()
            flags = [*self.run_flags, f"--jobs-file={listing.name}", f"--events=/dev/fd/{writer}"]
            process = subprocess.Popen(
                [self.program, "run", *flags, *self.selection],
                cwd=self.directory,
                stdout=subprocess.DEVNULL,
                stderr=output,
                pass_fds=[writer],
            )
            os.close(writer)

            def events(stream: Any) -> Generator[Json, None, None]:
                yield from (json.loads(line) for line in stream if line.endswith(b"\n"))
                process.wait()
                output.seek(0)
                said = output.read().decode(errors="replace")
                yield {"event": "exit", "code": process.returncode, "said": said}

            with open(reader, "rb") as stream:
                try:
                    yield events(stream)
                finally:
                    process.terminate()
                    stream.read()
                    process.wait()

    def run_jobs(self, session: pytest.Session, waiting: dict[str, Job]) -> None:
        verdict = ""
        jobs = [item.jobs[0] for item in waiting.values()]
        with self.running(jobs) as events:
            for event in events:
                if event["event"] == "started":
                    self.summary.append(f"run {event['run']} is in {event['directory']}")
                elif event["event"] == "job":
                    self.report(waiting.pop(name_of(event)), event)
                elif event["event"] == "verdict":
                    verdict = event["message"]
                    self.summary += [*event["notes"], verdict]
                    while waiting:
                        self.report(waiting.popitem()[1], {"outcome": "skip", "message": "in another shard"})
        self.failed.pop("verdict", None)
        if event["code"] == 0 and verdict:
            return
        text = f"{verdict}\n{event['said']}".strip() or f"dejaroc ended with status {event['code']}"
        if not self.summary:
            raise pytest.UsageError(text)
        # No single job need be to blame, as when all of them were skipped.
        if not waiting and not session.testsfailed:
            waiting["verdict"] = Job.from_parent(session, name="verdict", nodeid="verdict")
            waiting["verdict"].jobs = jobs
            session.testscollected += 1
        for item in waiting.values():
            self.report(item, {"outcome": "fail", "text": text, "seconds": 0})

    def report(self, item: Job, result: Json) -> None:
        item.result = result
        if result["outcome"] == "fail":
            self.failed[item.name] = item.jobs
        else:
            self.failed.pop(item.name, None)
        if result["outcome"] == "skip":
            item.add_marker(pytest.mark.skip(reason=result["message"]))
        if "status" in result:
            item.user_properties.append(("status", result["status"]))
        self.run_item(item, None)

    @staticmethod
    def run_item(item: pytest.Item, following: pytest.Item | None) -> None:
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if item.session.shouldfail:
            raise item.session.Failed(item.session.shouldfail)
        if item.session.shouldstop:
            raise item.session.Interrupted(item.session.shouldstop)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        option = session.config.option
        jobs = {item.name: item for item in session.items if isinstance(item, Job)}
        broken = session.testsfailed and not option.continue_on_collection_errors
        if not jobs or broken or option.collectonly or option.setuponly:
            return None
        self.run_jobs(session, jobs)
        others = [item for item in session.items if not isinstance(item, Job)]
        for number, item in enumerate(others, 1):
            self.run_item(item, others[number] if number < len(others) else None)
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not isinstance(item, Job) or "result" not in vars(item):
            return
        if report.when == "call":
            report.duration = item.result["seconds"]
        path, line = item.place() or (item.path, 1)
        report.location = (os.path.relpath(path, item.config.rootpath), line - 1, report.location[2])
        if report.failed and (crash := getattr(report.longrepr, "reprcrash", None)):
            crash.path, crash.lineno = str(path), line

    def pytest_sessionfinish(self) -> None:
        if self.cache and self.failed != self.cache.get(FAILED_JOBS, {}):
            self.cache.set(FAILED_JOBS, self.failed)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.summary:
            terminalreporter.section("dejaroc")
            terminalreporter.line("\n".join(self.summary))
