"""The results file, and what it adds up to."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .faults import VICTIMS, WAYS

AMD = "AMD's script"


@dataclass(frozen=True)
class Record:
    """A run whose fault struck."""

    trial: int
    tree: str
    files: list[str]
    toolchain: str
    runner: str
    warm: bool
    victim: str
    way: str
    lasting: bool
    call: int
    exit_code: int | None
    # The passes of the undisturbed run that this one lacks.
    lost: int
    first_lost: list[str]
    seconds: float
    kept: str

    @property
    def is_false_green(self) -> bool:
        return self.exit_code == 0 and self.lost > 0

    def __str__(self) -> str:
        verdict = {0: "FALSE GREEN" if self.lost else "green", None: "never ended"}.get(self.exit_code, "red")
        when = f"{'from' if self.lasting else 'at'} call {self.call}"
        setting = (
            f"{self.runner}, {Path(self.tree).name}, {self.toolchain}, {'warm' if self.warm else 'cold'}"
        )
        fault = f"{self.victim} {self.way} {when}"
        return f"trial {self.trial}: {verdict}: {fault} ({setting}: {' '.join(self.files)})"


class Results:
    """JSON lines: what the trials were drawn from, and then one record a line."""

    def __init__(self, path: Path, campaign: list[str]) -> None:
        self.path = path
        heading = json.dumps({"campaign": campaign})
        # What follows the last newline was cut short.
        lines = (path.read_text("utf-8").split("\n")[:-1] if path.exists() else []) or [heading]
        if lines[0] != heading:
            raise SystemExit(f"{path} is of another campaign: {lines[0]}")
        self.records = [Record(**json.loads(line)) for line in lines[1:]]
        size = sum(len(line) + 1 for line in lines)
        with open(path, "a", encoding="utf-8") as file:
            if file.tell() < size:
                file.truncate(0)
                file.write(heading + "\n")
            else:
                file.truncate(size)

    def add(self, record: Record) -> None:
        self.records.append(record)
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(record)) + "\n")

    def of(self, amd: bool) -> list[Record]:
        return sorted((r for r in self.records if (r.runner == AMD) == amd), key=lambda r: r.trial)


def totals(records: Sequence[Record]) -> str:
    once = [r for r in records if not r.lasting]
    red = sum(r.exit_code != 0 for r in once)
    return (
        f"{sum(r.is_false_green for r in records)} false greens in {len(records)} runs; "
        f"a fault that happened once ended red in {red} of {len(once)} ({red / max(len(once), 1):.0%}); "
        f"{sum(r.exit_code is None for r in records)} never ended"
    )


def print_table(records: Sequence[Record]) -> None:
    row = "{:<10} {:<15} {:>5} {:>13} {:>5} {:>10}".format
    print(row("victim", "way", "runs", "false greens", "once", "once, red"))
    for victim in VICTIMS:
        for way in WAYS:
            if runs := [r for r in records if (r.victim, r.way) == (victim, way)]:
                once = [r for r in runs if not r.lasting]
                false_greens = sum(r.is_false_green for r in runs)
                print(
                    row(victim, way, len(runs), false_greens, len(once), sum(r.exit_code != 0 for r in once))
                )


def print_summary(results: Results, command_for: Callable[[Record], str]) -> None:
    ours, theirs = results.of(amd=False), results.of(amd=True)
    for record in (*theirs, *ours):
        if record.is_false_green:
            print(f"\n{record}\n  lost {record.lost} passes, such as {record.first_lost[0]}")
            print(f"  kept in {record.kept}\n  {command_for(record)}")
    if theirs:
        print(f"\n{AMD}")
        print_table(theirs)
        print(f"{AMD}: {totals(theirs)}")
        trials = {r.trial for r in theirs}
        print(f"dejaroc on the same faults: {totals([r for r in ours if r.trial in trials])}")
    print()
    print_table(ours)
    if spared := [victim for victim in VICTIMS if all(r.victim != victim for r in ours)]:
        print(f"never struck: {', '.join(spared)}")
    print(f"dejaroc: {totals(ours)}")
