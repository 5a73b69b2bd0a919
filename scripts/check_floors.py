"""Checks that each folder of src/ includes only itself and lower floors."""

import re
import sys
from pathlib import Path

FLOORS = [
    {"sys"},
    {"model", "cache"},
    {"codec", "dejagnu", "host", "judge", "trends"},
    {"gpu", "report", "store", "subject"},
    {"runner", "pages", "xfail", "hindsight"},
    {"archive", "doctor", "server"},
    {"live"},
    {"repro", "cluster", "flags", "stress"},
    {"amd", "blame", "shrink"},
    {"cli"},
]
HEIGHT = {folder: height for height, floor in enumerate(FLOORS) for folder in floor}


def main() -> int:
    source = Path(__file__).resolve().parent.parent / "src"
    faults = []
    for path in sorted([*source.rglob("*.h"), *source.rglob("*.cpp")]):
        folder = path.relative_to(source).parts[0]
        for used in re.findall(r'^#include "(\w+)/', path.read_text(encoding="utf-8"), re.MULTILINE):
            if used != folder and HEIGHT[used] >= HEIGHT[folder]:
                faults.append(f"{path}: {folder} may not include {used}")
    print("\n".join(faults) or "Includes point down")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
