"""What can go wrong, and how a seed chooses among it."""

import random
from collections.abc import Collection, Mapping
from dataclasses import dataclass

# With nonsense a victim prints garbage instead of working; with noise, before it works.
AT_START = ("exit-1", "exit-0", "killed", "hangs", "nonsense", "noise")
PARTWAY = "killed-partway"
# Only where tests work, or also where the runner keeps its results.
DISK_WAYS = ("scratch-full", "all-full")
WAYS = (*AT_START, PARTWAY, *DISK_WAYS)


@dataclass(frozen=True)
class Victim:
    weight: int
    ways: tuple[str, ...]
    # About how often it waits in its life. That measures progress, which the clock does not on a busy host.
    waits: int = 1


VICTIMS = {
    "compiler": Victim(6, AT_START),
    "linker": Victim(4, AT_START),
    "debugger": Victim(6, (*AT_START, PARTWAY, PARTWAY), waits=150),
    # Few files call it.
    "gdbserver": Victim(12, (*AT_START, PARTWAY, PARTWAY), waits=300),
    "expect": Victim(2, (*AT_START, PARTWAY, PARTWAY, PARTWAY), waits=300),
    "inferior": Victim(4, (*AT_START, PARTWAY, PARTWAY), waits=10),
    # Its calls are those of all the tools. Filled once, it has room again at the next.
    "disk": Victim(2, DISK_WAYS),
}


@dataclass(frozen=True)
class Fault:
    victim: str
    way: str
    lasting: bool
    # A share of the undisturbed run's calls, so that it means the same to a runner that makes more of them.
    position: float
    waits: int

    def first_call(self, calls: Mapping[str, int]) -> int:
        return 1 + int(self.position * calls[self.victim])


def draw_fault(chance: random.Random, calls: Mapping[str, int], ways: Collection[str]) -> Fault | None:
    """A fault of one of the victims that were called, if any can fail in one of these ways."""
    names = [name for name, victim in VICTIMS.items() if calls[name] and any(w in ways for w in victim.ways)]
    if not names:
        return None
    (name,) = chance.choices(names, [VICTIMS[name].weight for name in names])
    way = chance.choice([way for way in VICTIMS[name].ways if way in ways])
    return Fault(name, way, chance.random() < 0.5, chance.random(), chance.randint(1, VICTIMS[name].waits))
