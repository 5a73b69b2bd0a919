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
}
MARKERS = {"gpu": "needs a GPU", "gcc": "is built with GCC", "llvm": "is built with LLVM"}
# An argument such as gdb.base, gdb.base/break.exp or gdb.base/break.exp[llvm], and no Python test.
SUITE_PART = re.compile(r"(?!.*\.py($|::))(.*\.exp(\[.*])?|(.*/)?gdb\.[^/]+/?)")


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


class Job(pytest.Item):
    job: Json
    result: Json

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
        self.selection = [
            *(word.partition(".exp[")[0] + ".exp" if ".exp[" in word else word for word in self.wanted),
            *(f"--{name}={value}" for name, value in places.items() if value is not None),
            *words[dashes:],
        ]
        self.summary: list[str] = []

    def collect(self, session: pytest.Session) -> list[Job]:
        command = [self.program, "list", "--format=json", *self.selection]
        listed = subprocess.run(command, cwd=self.directory, capture_output=True, encoding="utf-8")
        if listed.returncode != 0:
            raise pytest.UsageError(listed.stderr.strip())
        plan = json.loads(listed.stdout)
        ids = {word for word in self.wanted if ".exp[" in word}
        narrowed = {word.partition("[")[0] for word in ids} - set(self.wanted)
        if unknown := ids - {name_of(job) for job in plan["jobs"]}:
            raise pytest.UsageError(f"the suite has no job {min(unknown)}")
        items = []
        for job in plan["jobs"]:
            name = name_of(job)
            if job["file"] in narrowed and name not in ids:
                continue
            item = Job.from_parent(session, name=name, nodeid=name, path=Path(plan["suite"], job["file"]))
            item.job = job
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
        with self.running([item.job for item in waiting.values()]) as events:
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
        if event["code"] == 0 and verdict:
            return
        text = f"{verdict}\n{event['said']}".strip() or f"dejaroc ended with status {event['code']}"
        if not self.summary:
            raise pytest.UsageError(text)
        # No single job need be to blame, as when all of them were skipped.
        if not waiting and not session.testsfailed:
            waiting["verdict"] = Job.from_parent(session, name="verdict", nodeid="verdict")
            session.testscollected += 1
        for item in waiting.values():
            self.report(item, {"outcome": "fail", "text": text, "seconds": 0})

    def report(self, item: Job, result: Json) -> None:
        item.result = result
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
        if isinstance(item, Job) and report.when == "call":
            report.duration = item.result["seconds"]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.summary:
            terminalreporter.section("dejaroc")
            terminalreporter.line("\n".join(self.summary))
