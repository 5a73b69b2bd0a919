#!/usr/bin/env python3
"""Finds the files of GDB's suite that a compiler cannot build, far faster than running them.

    scripts/find_unbuildable.py SUITE GDB clang clang++ gdb.dwarf2 gdb.base/store.exp > found.jsonl

Prints a line of JSON for each file: the output of its compiles that failed, and whether it was "screened" to
its end. The debugger is stubbed, so these are only candidates for xfail/clang.json. Confirm them with
`dejaroc run`, and leave out those that gcc cannot build either.
"""

import argparse
import json
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

# A file that reads a process id from the stubbed debugger may signal -1, which is every process in sight.
ISOLATED = ["unshare", "--map-root-user", "--pid", "--net", "--mount-proc", "--kill-child"]


@dataclass
class Finding:
    file: str
    screened: bool = False
    errors: dict[str, str] = field(default_factory=dict)  # By the name of what was to be built.


def read_findings(events: str) -> list[Finding]:
    findings: list[Finding] = []
    previous, stopped = [""], False
    for event in (line.split("\t") for line in events.split("\n")):
        if event[0] == "begin":
            findings.append(Finding(event[1]))
            stopped = False
        elif event[0] == "compiled" and event[2]:
            findings[-1].errors[Path(event[1]).name] = event[2].replace("\v", "\n")
        elif event[0] == "compiled" and Path(event[1]).name in findings[-1].errors:
            # The suite tries one thread library after another, right away.
            if previous[:2] == event[:2]:
                del findings[-1].errors[Path(event[1]).name]
        elif event[0] == "stopped":
            stopped = True
        elif event[0] == "end":
            findings[-1].screened = not stopped
        previous = event
    return findings


def screen_until_stuck(options: argparse.Namespace, files: list[str], scratch: Path) -> list[Finding]:
    events = scratch / "events"
    events.write_text("")
    command = [*ISOLATED, "runtest", "GDB_PARALLEL=yes", f"GDB={options.gdb.absolute()}", *files]
    command += [f"CC_FOR_TARGET={options.cc}", f"CXX_FOR_TARGET={options.cxx}"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=scratch, stdin=quiet, stdout=quiet, stderr=quiet) as runtest:
        while runtest.poll() is None:
            time.sleep(0.2)
            if time.time() - events.stat().st_mtime > options.timeout:
                runtest.kill()
    return read_findings(events.read_text(errors="replace"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", type=Path, help="the directory gdb/testsuite")
    parser.add_argument("gdb", type=Path, help="the debugger, for the suite's probes")
    parser.add_argument("cc")
    parser.add_argument("cxx")
    parser.add_argument("tests", nargs="+", help="directories or files of the suite")
    parser.add_argument("--timeout", type=float, default=30, help="seconds after which a file is given up")
    options = parser.parse_args()
    suite = options.suite.absolute()
    left = [
        str(path.relative_to(suite))
        for test in options.tests
        for path in sorted(suite.glob(test if test.endswith(".exp") else f"{test}/*.exp"))
    ]
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        stubs = Path(__file__).absolute().with_name("builds_only.exp")
        (scratch / "site.exp").write_text(
            f"set tool gdb\nset srcdir {{{suite}}}\nset enable_libctf yes\nsource {{{stubs}}}\n"
        )
        while left:
            batch = [file for file in left if Path(file).parent == Path(left[0]).parent][:100]
            findings = screen_until_stuck(options, batch, scratch)
            if not findings:
                raise SystemExit(f"runtest did not start {batch[0]} under `{' '.join(ISOLATED)}`")
            for finding in findings:
                print(json.dumps(asdict(finding)), flush=True)
            done = {finding.file for finding in findings}
            left = [file for file in left if file not in done]


if __name__ == "__main__":
    main()
