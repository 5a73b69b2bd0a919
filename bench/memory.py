"""Measures the runner's peak memory at 250,000 checks and at ten times that."""

import tempfile
from pathlib import Path

from measure import DEJAROC, latest_report, measure, write_suite

FILES = 50
# DejaGnu's own `pass` would take minutes; the runner cannot tell the difference.
TEST = """
for {set i 0} {$i < %d} {incr i} {
    clone_output "PASS: $pf_prefix variant=[expr {$i %% 7}]: print structure.member_$i == expected"
}
"""


def main() -> None:
    peaks = []
    for checks in (250_000, 2_500_000):
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            files = {f"gdb.many/file{n}.exp": TEST % (checks // FILES) for n in range(FILES)}
            suite = write_suite(work / "suite", files)
            cost = measure([DEJAROC, "run", "--testsuite", suite, "--toolchain", "gcc"], work)
            counted = latest_report(work)["toolchains"]["gcc"]["checks"]["PASS"]
            print(f"{counted} checks: {cost.megabytes:.0f} MB, exit {cost.exit_code}")
            peaks.append(cost.megabytes)
    print(f"ten times the checks take {peaks[1] / peaks[0]:.1f} times the memory")


if __name__ == "__main__":
    main()
