"""Drives the built program as a user would, against real DejaGnu and GDB."""

import json
import os
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"

# What the machine or its CI system sets must not steer a test.
FOREIGN = ("DEJAROC_", "GITHUB_", "GITLAB_", "JENKINS_", "OUTPUT_ARTIFACTS", "THEROCK_", "ROCM_", "SLURM_")
# What marks a pull request even with no sign of the CI system that set it.
FOREIGN += ("CI_", "GIT_BRANCH", "ghprb", "gitlab", "GERRIT_", "SYSTEM_PULLREQUEST_", "BUILD_REASON")
FOREIGN += ("BUILDKITE_", "CIRCLE_", "TRAVIS_", "BITBUCKET_", "DRONE_")

# Fails on the first attempt under each compiler, and sets $first.
ONCE = """
set mark $env(HARD_STATE)/[file tail [info script]].[file tail $CC_FOR_TARGET]
set first [expr {![file exists $mark]}]
close [open $mark a]
"""


def wait_for(condition, seconds=60, pause=0.02):
    limit = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < limit, "the condition never came true"
        time.sleep(pause)
    return value


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n" + textwrap.dedent(body) + "\n")
    path.chmod(0o755)
    return path


class Report(dict):
    """A report.json."""

    def job(self, stem, toolchain="gcc"):
        (job,) = (j for j in self["jobs"] if Path(j["file"]).stem == stem and j["toolchain"] == toolchain)
        return job

    def statuses(self, toolchain="gcc"):
        return {Path(j["file"]).stem: j["status"] for j in self["jobs"] if j["toolchain"] == toolchain}


class Workspace:
    """A working directory, and a suite with another's library to put test files into."""

    def __init__(self, root, suite=None, library=ROOT / "testsuites"):
        self.root = root
        self.suite = suite or root / "suite"
        for name in ("lib", "config"):
            if not (self.suite / name).exists():
                shutil.copytree(library / name, self.suite / name)
        self.state = root / "state"
        self.state.mkdir()
        (root / "tmp").mkdir()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN)}
        self.env |= {
            "HARD_STATE": str(self.state),
            "TMPDIR": str(root / "tmp"),
            "XDG_CACHE_HOME": str(root / "cache"),
            "DEJAROC_PASS_ENV": "HARD_*",
        }
        self.started = []

    def add(self, name, body):
        """Writes NAME.exp, in gdb.t unless the name has a directory."""
        path = self.suite / (f"{name}.exp" if "/" in name else f"gdb.t/{name}.exp")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(body) + "\n")
        return path

    def add_hard_cases(self):
        shutil.copytree(ROOT / "tests/hard_cases/gdb.hard", self.suite / "gdb.hard")

    def xfail(self, *entries, name="xfail.json"):
        path = self.root / name
        path.write_text(json.dumps({"format": 1, "name": "test", "expected": entries}))
        return path

    def start(self, *args, program="dejaroc", env=None, stderr=subprocess.STDOUT, **options):
        process = subprocess.Popen(
            [BIN / program, *map(str, args)],
            **{"cwd": self.root, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | options,
            env=self.env | (env or {}),
            stderr=stderr,
            encoding="utf-8",
        )
        self.started.append(process)
        return process

    def call(self, *args, exit=0, **options):
        """Runs the program, checks its exit code unless that is None, and returns all that it printed."""
        process = self.start(*args, **options)
        output, _ = process.communicate(timeout=300)
        assert exit is None or process.returncode == exit, f"exit {process.returncode}:\n{output}"
        return output

    def json(self, *args, **options):
        return json.loads(self.call(*args, "--format", "json", stderr=subprocess.DEVNULL, **options))

    def run_args(self, *args, toolchain="gcc"):
        return ("run", "--testsuite", self.suite, "--toolchain", toolchain, *args)

    def run(self, *args, toolchain="gcc", **options):
        return self.call(*self.run_args(*args, toolchain=toolchain), **options)

    @property
    def latest(self):
        return (self.root / ".dejaroc/runs/latest").resolve()

    def report(self, directory=None):
        return Report(json.loads(((directory or self.latest) / "report.json").read_text()))

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()
