import fcntl
import subprocess

import pytest
from helpers import ROOT, Workspace


@pytest.fixture
def ws(tmp_path):
    workspace = Workspace(tmp_path)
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
