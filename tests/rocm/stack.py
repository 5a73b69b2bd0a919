"""Drives the built program inside the stack of scripts/rocm-stack, on mock GPUs."""

import subprocess
from pathlib import Path

from helpers import BIN, ROOT, Workspace

ROCM = Path("/opt/rocm")
GDB_SUITE = ROCM / "tests/rocgdb/gdb/testsuite"
GFX90A, GFX942, GFX1031, GFX1100 = "90010", "90402", "100301", "110000"
AS_NOBODY = ["/usr/bin/setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


class Machine(Workspace):
    """A workspace whose commands find the GPUs in `gpus`, as on-mock-gpus takes them. None means no driver."""

    def __init__(self, root, **options):
        super().__init__(root, **options)
        self.gpus = GFX90A
        # Words that go between the GPUs and each command, as for changing the user.
        self.wrapper = []
        self.env |= {"DEJAROC_LOCK_DIR": str(root / "locks"), "DEJAROC_PASS_ENV": "HARD_*,MOCK_KFD_*"}

    def start(self, *args, program="dejaroc", **options):
        """The program is one of ours, or an absolute path."""
        mock = [] if self.gpus is None else [ROOT / "tests/rocm/on-mock-gpus", self.gpus]
        first, *rest = [*mock, *self.wrapper, BIN / program, *args]
        return super().start(*rest, program=first, **options)

    def open_to_all(self, *programs):
        """Lets any user work here, and run those programs."""
        subprocess.run(["chmod", "-R", "a+rwX", self.root], check=True)
        for path in (self.root, BIN, *programs):
            for directory in path.parents:
                if not directory.is_relative_to(ROOT):
                    directory.chmod(directory.stat().st_mode | 0o011)

    def output_of(self, program, *args, **options):
        """What another program prints on its standard output, whatever its exit code."""
        return self.call(*args, program=program, exit=None, stderr=subprocess.DEVNULL, **options)
