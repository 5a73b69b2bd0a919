"""Following, and ending, the processes that a rig's stand-ins have listed."""

import os
import re
import signal
from array import array
from contextlib import suppress
from pathlib import Path

WAITS = re.compile(r"^voluntary_ctxt_switches:\s*(\d+)", re.MULTILINE)


def listed(path: Path) -> list[int]:
    return list(array("i", path.read_bytes())) if path.exists() else []


def waits_of(process: int) -> int:
    with suppress(OSError):
        if found := WAITS.search(Path(f"/proc/{process}/status").read_text("latin-1")):
            return int(found[1])
    return 0


def kill_if_within(process: int, rig: Path) -> bool:
    """Spares a process that does not work in the rig, since the number may have been given out again."""
    with suppress(OSError):
        if any(Path(os.readlink(f"/proc/{process}/{link}")).is_relative_to(rig) for link in ("cwd", "exe")):
            os.kill(process, signal.SIGKILL)
            return True
    return False
