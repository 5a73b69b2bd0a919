#!/usr/bin/env python3
"""Stands in for AMD's test_rocgdb.py or test_rocr-debug-agent.py, whichever it is named after.

Copy it over AMD's script, or start it where it is. It only finds dejaroc and hands over to it.
"""

import importlib.util
import os
import shutil
import sys
from pathlib import Path


def find_program() -> str:
    chosen = os.environ.get("DEJAROC_PROGRAM")
    if chosen:
        return chosen
    real = Path(__file__).resolve()
    # In a checkout, then in an installed prefix, then in the Python package.
    places = [real.parent / "../../build/bin", real.parent / "../../../../bin"]
    places = places if real.parent.name == "amd" else []
    package = importlib.util.find_spec("dejaroc")
    if package and package.origin:
        places.append(Path(package.origin).parent / "prefix/bin")
    path = os.pathsep.join([*map(str, places), os.environ.get("PATH", "")])
    return shutil.which("dejaroc", path=path) or "dejaroc"


def main() -> None:
    script = Path(__file__).absolute()
    command = "test_rocr-debug-agent" if "agent" in script.name else "test_rocgdb"
    program = find_program()
    variables = {**os.environ, "DEJAROC_SCRIPT": str(script), "DEJAROC_PYTHON": sys.executable}
    try:
        os.execve(program, [program, command, *sys.argv[1:]], variables)
    except OSError as error:
        sys.exit(
            f"[X] Error: cannot start {program}: {error.strerror}; put it on PATH, or set DEJAROC_PROGRAM"
        )


if __name__ == "__main__":
    main()
