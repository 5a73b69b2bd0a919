#!/usr/bin/env python3
"""Runs everything that needs a real GPU, and packs what happened into one file to send back.

It resets no GPU, and writes only to a temporary directory and to that file.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUNDLED_SUITE = HERE.parents[1] / "testsuites"
PACKED_ENDINGS = {".json", ".jsonl", ".log", ".md", ".sum", ".txt"}
LONGEST_PACKED_FILE = 4 << 20
LONGEST_STEP = 3 * 3600
HANG_SECONDS = 90

Words = Sequence["str | Path"]


class Check:
    """Runs steps in one directory, and keeps a line about each."""

    def __init__(self, directory: Path, program: str) -> None:
        self.directory = directory
        self.results = directory / "results"
        self.results.mkdir()
        self.program = program
        self.lines: list[str] = []
        self.surprises = 0

    def say(self, outcome: str, name: str, remark: str = "") -> None:
        self.lines.append(f"{outcome:<10}  {name}{': ' if remark else ''}{remark}")
        print(self.lines[-1], flush=True)

    def call(self, name: str, words: Words, cwd: Path | None = None, **variables: str) -> int:
        with open(self.results / f"{name}.txt", "a") as output:
            print("$", shlex.join(map(str, words)), file=output, flush=True)
            try:
                process = subprocess.Popen(
                    words,
                    cwd=cwd or self.directory,
                    env=os.environ | variables,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                print(error, file=output)
                return 127
        try:
            return process.wait(LONGEST_STEP)
        except subprocess.TimeoutExpired:
            return 124
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
                process.wait()

    def step(
        self, name: str, words: Words, right: Callable[[int], bool] | None = None, **variables: str
    ) -> None:
        """One dejaroc command, which must exit with 0 unless `right` says otherwise."""
        began = time.monotonic()
        code = self.call(name, [self.program, *words], None, **variables)
        is_right = right(code) if right else code == 0
        self.surprises += not is_right
        remark = f"{time.monotonic() - began:.0f} s" if is_right else f"exit code {code}, see {name}.txt"
        self.say("ok" if is_right else "UNEXPECTED", name, remark)

    def run(
        self, name: str, words: Words, right: Callable[[int], bool] | None = None, **variables: str
    ) -> None:
        self.step(name, [words[0], "--out", self.results / name, *words[1:]], right, **variables)

    def has_said(self, name: str, text: str) -> bool:
        return text in (self.results / f"{name}.txt").read_text(errors="replace")

    def pack(self, path: Path) -> None:
        """Cores and programs stay behind, and so does all but the end of a very long log."""
        (self.results / "summary.txt").write_text("\n".join(self.lines) + "\n")
        with tarfile.open(path, "w:gz") as archive:
            for file in sorted(self.results.rglob("*")):
                if file.suffix not in PACKED_ENDINGS or file.is_symlink() or not file.is_file():
                    continue
                data = file.read_bytes()
                data = data[-LONGEST_PACKED_FILE:] if file.suffix == ".log" else data
                member = tarfile.TarInfo(str("hardware-check" / file.relative_to(self.results)))
                member.size, member.mtime = len(data), int(time.time())
                archive.addfile(member, io.BytesIO(data))


def describe_machine(check: Check, rocm: str) -> None:
    path = os.pathsep.join([f"{rocm}/bin", os.environ["PATH"]]) if rocm else os.environ["PATH"]
    topology = "grep -r '' /sys/class/kfd/kfd/topology/nodes/*/properties; ls -l /dev/kfd /dev/dri"
    for line in ("uname -a; id", "rocminfo", topology, "nvidia-smi"):
        check.call("machine", ["sh", "-c", line], PATH=path)


def check_the_runner(check: Check, tools: Words, gpus: Sequence[str]) -> None:
    suite = check.directory / "own-suite"
    shutil.copytree(BUNDLED_SUITE, suite)
    shutil.copytree(HERE / "gdb.rocm", suite / "gdb.rocm", dirs_exist_ok=True)
    run = ["run", *tools, "--testsuite", suite, "--toolchain", "gcc", "--gpu", "required", "--retries", "0"]
    for gpu in gpus:
        check.run(f"only-gpu-{gpu}", [*run, "--gpus", gpu, "gdb.rocm/sees-one-gpu.exp"])
    check.run("pinning", [*run, "gdb.rocm/sees-one-gpu.exp", "gdb.rocm/kernel-breakpoint.exp"])

    failure = check.results / "failure"
    check.run(
        "failure",
        [*run, "gdb.rocm/wrong-value.exp"],
        lambda code: code == 1 and check.has_said("failure", "= 2"),
    )
    check.step("repro", ["repro", failure], lambda code: code == 1)
    check.step("replay", ["repro", failure, "--debug"], lambda _: check.has_said("replay", "Replaying"))

    hang = [*run, "gdb.rocm/hangs-in-kernel.exp", "--file-timeout", str(HANG_SECONDS)]
    check.run("hang", hang, lambda code: code == 1 and check.has_said("hang", "hang.txt"))
    check.run("after-hang", [*run, "gdb.rocm/kernel-breakpoint.exp"])


def compare_with_make_check(check: Check, rocm: Path, suite: Path, debugger: str) -> None:
    build = check.directory / "make/gdb/testsuite"
    build.mkdir(parents=True)
    variables = {
        "PATH": f"{rocm}/bin:{rocm}/lib/llvm/bin:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [f"{rocm}/lib", os.environ.get("LD_LIBRARY_PATH")])),
    }
    flags = (
        f"GDB={shlex.quote(debugger)} CC_FOR_TARGET=gcc CXX_FOR_TARGET=g++ HIP_COMPILER_FOR_TARGET=amdclang++"
    )
    check.call("make-check", ["sh", suite / "configure"], build, **variables)
    check.call(
        "make-check", ["make", "check", "TESTS=gdb.rocm/*.exp", f"RUNTESTFLAGS={flags}"], build, **variables
    )
    for file in build.glob("gdb.*"):
        if file.is_file():
            shutil.copy(file, check.results / f"make-check{file.suffix}")
    ours, theirs = check.results / "test_rocgdb/gcc/gdb.sum", check.results / "make-check.sum"
    check.step("against-make-check", ["diff", theirs, ours])


def check_amds_commands(check: Check, rocm: Path, debugger: str) -> None:
    # test_rocgdb leaves its gdb.sum in the suite.
    shutil.copytree(rocm / "tests/rocgdb", check.directory / "rocgdb")
    suite = check.directory / "rocgdb/gdb/testsuite"
    amd: Words = ["test_rocgdb", "--testsuite-dir", suite, "--rocgdb-bin", debugger, "--skip-failed-test-log"]
    simple: Words = [*amd, "--toolchain", "gnu", "--tests", "gdb.rocm/simple.exp"]
    hip_board: Words = [
        *amd,
        "--toolchain",
        "llvm",
        "--tests",
        "gdb.base/break.exp",
        "--runtestflags=--target_board=hip",
    ]
    steps: list[tuple[str, Words, Path]] = [
        ("test_rocgdb", [*amd, "--parallel", "--gpu-tests"], suite / "gdb.rocm"),
        ("sanity-check", [*simple, "--one-by-one", "--sanity-check"], suite / "gdb.rocm/simple.exp"),
        ("hip-board", hip_board, suite / "boards/hip.exp"),
        ("emulator", [*simple, "--emulate", emulated_target(check)], rocm / "bin/mirage"),
        ("debug-agent", ["test_rocr-debug-agent"], rocm / "tests/rocm-debug-agent"),
    ]
    for name, words, needed in steps:
        if needed.exists():
            check.run(name, words, OUTPUT_ARTIFACTS_DIR=str(rocm))
        else:
            check.say("skipped", name, f"the ROCm tree has no {needed.name}")
    compare_with_make_check(check, rocm, suite, debugger)


def emulated_target(check: Check) -> str:
    """A tree that runs on this machine was built for its GPU."""
    return next((target for target in ("gfx950", "gfx1250") if check.has_said("machine", target)), "gfx942")


def check_everything(check: Check, tools: Words) -> None:
    check.step("doctor", ["doctor", *tools, "--gpu", "required"])
    check.run("bundled", ["run", *tools, "--testsuite", BUNDLED_SUITE, "gdb.rocm", "--gpu", "required"])
    header = check.results / "bundled/run.json"
    run = json.loads(header.read_text()) if header.exists() else {}
    settings = run.get("settings", {})
    rocm = settings.get("rocm", "")
    describe_machine(check, rocm)
    gpus = [gpu["id"] for gpu in run.get("environment", {}).get("gpus", [])]
    if not gpus:
        check.say("skipped", "all other steps", "no GPU was found")
        return
    check_the_runner(check, tools, gpus)
    if rocm and Path(rocm, "tests/rocgdb/gdb/testsuite").is_dir():
        check_amds_commands(check, Path(rocm), settings["debugger"])
    else:
        check.say("skipped", "AMD's commands", "there is no ROCm tree with tests/rocgdb")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rocm", type=os.path.abspath, help="the ROCm tree (default: as for dejaroc run)")
    parser.add_argument("--gdb", help="the debugger (default: the tree's)")
    parser.add_argument("--dejaroc", default="dejaroc", help="the program (default: on PATH)")
    parser.add_argument("-o", "--output", type=Path, default=Path("dejaroc-hardware-check.tar.gz"))
    options = parser.parse_args()
    programs = {name: shutil.which(name) for name in (options.dejaroc, options.gdb) if name}
    for name, found in programs.items():
        if not found:
            parser.error(f"{name} is not a program")
    if not os.access(options.output.absolute().parent, os.W_OK):
        parser.error(f"cannot write {options.output}")
    paths = {name: os.path.abspath(found or name) for name, found in programs.items()}
    tools = ["--rocm", options.rocm] if options.rocm else []
    tools += ["--gdb", paths[options.gdb]] if options.gdb else []

    # Nothing here may go to a team's database or server.
    for name in ("DEJAROC_DB", "DEJAROC_UPLOAD", "DEJAROC_HISTORY", "DEJAROC_CONFIG", "GITHUB_ACTIONS"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(prefix="hardware-check-") as directory:
        check = Check(Path(directory), paths[options.dejaroc])
        try:
            check_everything(check, tools)
        finally:
            check.pack(options.output)
            print(f"\nWrote {options.output}. It holds logs, paths, and the names of this host and user.")
    return 1 if check.surprises else 0


if __name__ == "__main__":
    sys.exit(main())
