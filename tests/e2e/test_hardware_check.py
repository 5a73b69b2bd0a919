"""The command for someone with a GPU. Here there is none, which it must say, in the file too."""

import subprocess
import sys
import tarfile

from helpers import BIN, ROOT


def test_with_no_gpu_it_fails_and_still_writes_its_file(ws):
    command = [sys.executable, ROOT / "harness/hardware/check.py", "--dejaroc", BIN / "dejaroc"]
    # The device files skip at once, and the others are not this test's subject.
    hidden = {"ROCR_VISIBLE_DEVICES": "", "CUDA_VISIBLE_DEVICES": "", "DEJAROC_TOOLCHAIN": "gcc"}
    env = (
        ws.env
        | hidden
        | {"DEJAROC_DEADLINE": "8", "MY_PASSWORD": "hunter2", "DEJAROC_DB": str(ws.root / "team.db")}
    )
    done = subprocess.run(command, cwd=ws.root, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "all other steps: no GPU was found" in done.stdout
    with tarfile.open(ws.root / "dejaroc-hardware-check.tar.gz") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    assert b"UNEXPECTED  doctor" in files["hardware-check/summary.txt"]
    assert b"Linux" in files["hardware-check/machine.txt"]
    assert not any(b"hunter2" in data for data in files.values())
    assert not (ws.root / "team.db").exists() and not list((ws.root / "tmp").iterdir())
