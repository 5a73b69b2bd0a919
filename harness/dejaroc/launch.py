"""The commands that pip installs. Each replaces itself with the program, which goes by its own name."""

import os
import sys
from pathlib import Path
from typing import NoReturn

PROGRAM = Path(__file__).resolve().parent / "prefix" / "bin" / "dejaroc"


def launch(name: str) -> NoReturn:
    try:
        os.execv(PROGRAM, [str(Path(sys.argv[0]).parent / name), *sys.argv[1:]])
    except OSError as error:
        print(f"{name}: error: cannot start {PROGRAM}: {error.strerror}; install it again", file=sys.stderr)
        sys.exit(2)


def dejaroc() -> NoReturn:
    launch("dejaroc")


def test_rocgdb() -> NoReturn:
    launch("test_rocgdb")


def test_rocr_debug_agent() -> NoReturn:
    launch("test_rocr-debug-agent")
