"""Runs a GPU-bound set on one simulated device and on four, through a suite's own with_rocm_gpu_lock."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import DEJAROC, measure, write_suite

FILES = 24
# A device is a directory that its holder creates; a second holder would find it there.
TEST = """
load_lib rocm.exp
clean_restart
with_rocm_gpu_lock {
    set device $env(DEVICES)/$env(ROCR_VISIBLE_DEVICES)
    gdb_assert {![catch {exec mkdir $device}]} "has the device to itself"
    after 3000
    file delete $device
}
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="has bin/rocgdb, and a suite with lib/rocm.exp (GDB 16)")
    tree = parser.parse_args().tree.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        files = {f"gdb.rocm/hold{n}.exp": TEST for n in range(FILES)}
        suite = write_suite(work / "testsuite", files, tree / "tests/rocgdb/gdb/testsuite")
        command: list[str | Path] = [DEJAROC, "run", "gdb.rocm", "--rocm", tree, "--testsuite", suite]
        command += [
            "--toolchain",
            "gcc",
            "--retries",
            "0",
            "--gpu-probe",
            "true",
            "--lock-dir",
            work / "locks",
        ]
        one, four = (
            measure([*command, "--gpus", gpus], work, {"DEVICES": scratch}) for gpus in ("0", "0,1,2,3")
        )
    print(f"one device: {one.seconds:.1f} s; four: {four.seconds:.1f} s; {one.seconds / four.seconds:.2f}x")
    overlapped = one.exit_code != 0 or four.exit_code != 0
    print("a job failed" if overlapped else "no two holders of a device overlapped")
    return int(overlapped)


if __name__ == "__main__":
    sys.exit(main())
