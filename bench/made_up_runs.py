"""Writes run directories, lists and suites of any size, for bench/growth.py."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from measure import write_suite

TOOLCHAINS = ("gcc", "llvm")
FIRST_START = 1_700_000_000
Json = dict[str, Any]
# Whether a job fails, by the number of its file and its toolchain.
Failing = Callable[[int, str], bool]


def file_name(number: int) -> str:
    return f"gdb.d{number % 20}/file-{number}.exp"


def check_name(file: int, check: int) -> str:
    return f"frame {check % 7}: print value_{file}.member[{check}]"


def jobs_of(files: Iterable[int]) -> list[Json]:
    return [
        {"key": {"file": file_name(file), "toolchain": toolchain, "board": "unix"}}
        for file in files
        for toolchain in TOOLCHAINS
    ]


def entries_for(jobs: int) -> list[Json]:
    """One for each job. Each names a check that passes, and has its own reason."""
    return [
        {"file": file_name(file), "checks": [check_name(file, 2 + place)], "reason": f"bug {file}-{place}"}
        for file in range(jobs // len(TOOLCHAINS))
        for place in range(len(TOOLCHAINS))
    ]


def write_list(path: Path, entries: list[Json]) -> None:
    path.write_text(json.dumps({"format": 1, "name": "known", "expected": entries}))


def run_id(number: int) -> str:
    return f"run-{number:06}"


def write_run(directory: Path, number: int, files: range, checks: int, fails: Failing, **more: Any) -> None:
    """Runs are an hour apart. `more` has further keys of run.json."""
    started = FIRST_START + 3600 * number
    header = {
        "format": 1,
        "id": run_id(number),
        "started": started,
        "labels": {"branch": "main"},
        "environment": {"host": f"node{number % 8}", "workers": 8, "debugger_version": "GNU gdb 16.3"},
        "settings": {"toolchains": [{"name": name, "version": "1"} for name in TOOLCHAINS], "retries": 0},
        "plan": jobs_of(files),
    }
    directory.mkdir(parents=True)
    (directory / "run.json").write_text(json.dumps(header | more))
    with open(directory / "attempts.jsonl", "w", encoding="utf-8") as lines:
        for place, (file, job) in enumerate((one, job) for one in files for job in jobs_of([one])):
            results = [["PASS", check_name(file, check)] for check in range(checks)]
            attempt = {"job": job["key"], "complete": True, "worker": place % 8, "checks": results}
            attempt |= {"started": started + place / 8, "seconds": 0.5 + file % 5 / 10}
            if fails(file, job["key"]["toolchain"]):
                results[1][0] = "FAIL"
                cause = f"No symbol value_{file} in current context."
                attempt["failures"] = [{"check": results[1][1], "position": 1, "cause": cause}]
            lines.write(json.dumps(attempt) + "\n")


def write_sum(path: Path, files: int, checks: int) -> None:
    """The second check of every file fails."""
    lines = ["Test run by bench on Mon Jan  1 12:00:00 2024", "", "\t\t=== gdb tests ===", ""]
    for file in range(files):
        lines.append(f"Running /src/gdb/testsuite/{file_name(file)} ...")
        for check in range(checks):
            lines.append(f"{'FAIL' if check == 1 else 'PASS'}: {file_name(file)}: {check_name(file, check)}")
    lines += ["", "\t\t=== gdb Summary ===", "", f"# of expected passes\t\t{files * (checks - 1)}"]
    path.write_text("\n".join([*lines, f"# of unexpected failures\t{files}", ""]))


def write_failing_suite(directory: Path, files: int) -> None:
    write_suite(directory, {file_name(file): 'fail "one"\n' for file in range(files)})
