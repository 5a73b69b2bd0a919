"""The questions that every release must answer alike about the files in tests/stored/.

As a script, it records a release's answers: stored.py PROGRAM DIRECTORY.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import helpers
from serving import Server

# FIRST is the id of the database's older run, which was the baseline of the newer one.
COMMANDS = [
    "report run",
    "report run --xfail known.json",
    "report latest --db db.sqlite",
    "report FIRST --db db.sqlite",
    "diff FIRST latest --db db.sqlite",
    "diff FIRST run --db db.sqlite",
    "history failed.exp --db db.sqlite",
    "history flaky.exp --db db.sqlite",
    "flaky --db db.sqlite",
    "xfail list --db db.sqlite",
    "xfail log --db db.sqlite",
    "xfail list --xfail known.json",
]
ROUTES = [
    "overview",
    "runs",
    "runs/latest?files=all",
    "runs/latest/jobs?status=failed",
    "runs/latest/job?file=gdb.t/failed.exp&toolchain=gcc",
    "runs/latest/job?file=gdb.t/crash.exp&toolchain=gcc",
    "runs/latest/job?file=gdb.t/flaky.exp&toolchain=gcc",
    "test?file=gdb.t/failed.exp",
    "flaky",
    "expectations",
    "compare",
    "search?q=print",
]
# Their values depend on the day on which the question is asked.
TIMELY_KEYS = {"overdue", "silent_seconds"}


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(part) for key, part in value.items() if key not in TIMELY_KEYS}
    return [timeless(part) for part in value] if isinstance(value, list) else value


def ask_command(ws, words):
    process = ws.start(*words.split(), "--format", "json", stderr=subprocess.PIPE)
    output, errors = process.communicate(timeout=120)
    assert output, f"{words}: {errors}"
    return {"exit": process.returncode, "output": json.loads(output)}


def planned_order(ws):
    """The order in which the history file starts its jobs, whose files now all have the same text."""
    for job in ws.report(ws.root / "run")["jobs"]:
        ws.add(Path(job["file"]).stem, 'pass "one"')
    ws.run("gdb.t", "-j", 1, "--history", "history.json")
    jobs = sorted(ws.report()["jobs"], key=lambda job: job["attempts"][0]["started"])
    return [job["file"] for job in jobs]


def answers(ws, directory):
    subprocess.run(["tar", "-xf", directory / "files.tar.xz", "-C", ws.root], check=True)
    server = Server(ws, db="db.sqlite", env={})
    first = server.run_ids()[-1]
    found = {route: server.api(route) for route in ROUTES}
    found |= {f"dejaroc {words}": ask_command(ws, words.replace("FIRST", first)) for words in COMMANDS}
    found["order of the plan"] = planned_order(ws)
    return timeless(json.loads(json.dumps(found).replace(server.url, "<server>")))


def record(program, directory):
    helpers.BIN = program.parent
    with tempfile.TemporaryDirectory() as root:
        ws = helpers.Workspace(Path(root))
        try:
            lines = [
                f"{json.dumps(key)}: {json.dumps(value)}" for key, value in answers(ws, directory).items()
            ]
        finally:
            ws.close()
    (directory / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]), Path(sys.argv[2]))
