import fcntl
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, Workspace


def pytest_addoption(parser):
    meaning = "the suite whose lib/ the test files load, such as GDB 16's for test_gpu.py"
    parser.addoption("--suite-library", type=Path, default=ROOT / "testsuites", help=meaning)


@pytest.fixture
def ws(tmp_path, pytestconfig):
    workspace = Workspace(tmp_path, library=pytestconfig.option.suite_library)
    yield workspace
    workspace.close()


@pytest.fixture(scope="session")
def gdb_suite():
    """GDB's own testsuite, from the distribution's gdb-source. Tests must not write to it."""
    tree = ROOT / "build" / "gdb-source"
    tree.mkdir(exist_ok=True)
    with open(tree / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (tree / "unpacked").exists():
            parts = [
                "config.guess",
                "config.sub",
                "install-sh",
                "contrib",
                "include",
                "gdb/testsuite",
                "gdb/*.mk",
            ]
            unpack = ["tar", "-xf", "/usr/src/gdb.tar.xz", "-C", tree, "--strip-components=1", "--wildcards"]
            subprocess.run([*unpack, *(f"gdb/{part}" for part in parts)], check=True)
            (tree / "unpacked").touch()
    return tree / "gdb" / "testsuite"
