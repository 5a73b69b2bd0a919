"""Writes .sum files as DejaGnu lays them out."""

from collections import Counter

WORDS = {"PASS": "expected passes", "FAIL": "unexpected failures", "UNSUPPORTED": "unsupported tests"}


def sum_text(files, day=1):
    """`files` maps a file's stem to its results, such as "PASS: one"."""
    lines = [f"Test run by me on Mon Jan {day:2} 12:00:00 2024", "", "\t\t=== gdb tests ===", ""]
    counts = Counter()
    for stem, results in files.items():
        lines.append(f"Running /src/testsuite/gdb.t/{stem}.exp ...")
        for result in results:
            outcome, name = result.split(": ", 1)
            counts[outcome] += 1
            lines.append(f"{outcome}: gdb.t/{stem}.exp: {name}")
    lines += ["", "\t\t=== gdb Summary ===", ""]
    return "\n".join(lines + [f"# of {WORDS[outcome]}\t\t{n}" for outcome, n in counts.items()]) + "\n"


def write_sum(ws, name, files, day=1):
    path = ws.root / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(sum_text(files, day))
    return path
