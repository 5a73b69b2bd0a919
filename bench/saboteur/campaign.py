"""Draws each trial from the seed and its number alone, and runs many side by side."""

import random
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from .faults import Fault, draw_fault
from .records import AMD, Record
from .rig import Outcome, Rig
from .runners import AmdScript, Dejaroc, Scenario

ALWAYS_CALLED = ("debugger", "expect")
# Runs that hang only sleep, so many more are under way than use a CPU.
RUNS_PER_JOB = 12


@dataclass(frozen=True)
class Plan:
    seed: int
    trees: Sequence[Path]
    files: Sequence[str]
    ways: Sequence[str]

    def scenario(self, chance: random.Random) -> Scenario:
        # In pairs, since a run that loses its only file has tested nothing, and is red for that alone.
        files = random.Random(self.seed).sample(self.files, len(self.files))
        pairs = [tuple(sorted({files[i - 1], files[i]})) for i in range(0, len(files), 2)]
        toolchain, runner = chance.choice(("gcc", "llvm")), chance.choice(("run", "test_rocgdb"))
        return Scenario(chance.choice(self.trees), chance.choice(pairs), toolchain, runner)


class Campaign:
    def __init__(
        self, plan: Plan, ours: Dejaroc, theirs: AmdScript | None, work: Path, jobs: int, limit: float
    ) -> None:
        self.plan = plan
        self.ours = ours
        self.theirs = theirs
        self.work = work
        self.limit = limit
        self.keeps_all = False
        self.width = jobs * RUNS_PER_JOB
        self.cpus = threading.Semaphore(jobs)
        self.stop = threading.Event()
        self.rigs: dict[Scenario, Rig] = {}
        self.rigs_lock = threading.Lock()

    def rig_for(self, scenario: Scenario) -> Rig:
        with self.rigs_lock:
            if scenario not in self.rigs:
                runner = self.theirs if self.theirs and scenario.runner == AMD else self.ours
                self.rigs[scenario] = Rig(self.work / f"rigs/{len(self.rigs)}", scenario, runner, self.stop)
            return self.rigs[scenario]

    def sources_of(self, tree: Path) -> Path:
        copy = self.work / f"rigs/sources-{self.plan.trees.index(tree)}"
        with self.rigs_lock:
            if not copy.exists():
                shutil.copytree(tree / "tests/rocgdb", copy)
        return copy

    def undisturbed(self, rig: Rig) -> Outcome | None:
        """The run that the faulted ones are held to, if it is green."""
        with rig.in_use:
            is_new = rig.undisturbed is None
            if rig.undisturbed is None:
                with self.cpus:
                    rig.build(self.sources_of(rig.scenario.tree))
                    rig.undisturbed = rig.run_undisturbed(self.limit)
            outcome = rig.undisturbed
            if outcome.exit_code == 0 and outcome.passes and all(outcome.calls[v] for v in ALWAYS_CALLED):
                return outcome
            if is_new:
                kept = self.work / f"left-out-{rig.root.name}"
                rig.keep(kept)
                scenario = rig.scenario
                setting = f"{scenario.runner}, {scenario.tree.name}, {scenario.toolchain}"
                print(
                    f"left out, no clean undisturbed run: {' '.join(scenario.files)} ({setting}); see {kept}"
                )
            return None

    def trial(self, number: int, amd: bool = False) -> Record | None:
        """Gives nothing unless the fault struck."""
        chance = random.Random(f"{self.plan.seed}/{number}")
        scenario, warm = self.plan.scenario(chance), chance.random() < 0.5
        undisturbed = self.undisturbed(self.rig_for(scenario))
        fault = draw_fault(chance, undisturbed.calls, self.plan.ways) if undisturbed else None
        if fault is None:
            return None
        if amd:
            scenario, warm = replace(scenario, runner=AMD, toolchain="both"), False
        return self.disturb(number, self.rig_for(scenario), fault, warm)

    def disturb(self, number: int, rig: Rig, fault: Fault, warm: bool) -> Record | None:
        undisturbed = self.undisturbed(rig)
        if undisturbed is None:
            return None
        scenario = rig.scenario
        with rig.in_use, ExitStack() as cpu:
            cpu.enter_context(self.cpus)
            outcome = rig.run_with(fault, warm, self.limit, on_hang=cpu.close)
            if not outcome.struck:
                return None
            lost = undisturbed.passes - outcome.passes
            record = Record(
                trial=number,
                tree=str(scenario.tree),
                files=list(scenario.files),
                toolchain=scenario.toolchain,
                runner=scenario.runner,
                warm=warm,
                victim=fault.victim,
                way=fault.way,
                lasting=fault.lasting,
                call=fault.first_call(undisturbed.calls),
                exit_code=outcome.exit_code,
                lost=lost.total(),
                first_lost=list(lost)[:3],
                seconds=round(outcome.seconds, 1),
                kept="",
            )
            if record.is_false_green or record.exit_code is None or self.keeps_all:
                kept = self.work / f"{'amd' if scenario.runner == AMD else 'trial'}-{number}"
                rig.keep(kept)
                return replace(record, kept=str(kept))
            return record

    def run(self, numbers: Iterable[int], wanted: int, amd: bool, report: Callable[[Record], None]) -> None:
        """Runs trials in this order until the wanted number have struck."""
        waiting = iter(numbers)
        running: set[Future[Record | None]] = set()
        with ThreadPoolExecutor(self.width) as pool:
            try:
                while True:
                    room = max(0, min(self.width, wanted) - len(running))
                    running |= {pool.submit(self.trial, number, amd) for number in islice(waiting, room)}
                    if not running:
                        return
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    for record in filter(None, (future.result() for future in done)):
                        report(record)
                        wanted -= 1
            except BaseException:
                self.stop.set()
                raise
