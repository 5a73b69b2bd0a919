"""A seeded slice of bench/sabotage.py: real files of GDB's suite, with one fault a run."""

import json
import shutil
import subprocess
import sys

from helpers import BIN, ROOT

RUNS = 8
FILES = ["gdb.base/fixsection.exp", "gdb.dwarf2/dw2-basic.exp"]
# A hang takes too long here, and not every machine lets a disk be mounted.
WAYS = ["exit-0", "exit-1", "killed", "nonsense"]


def test_no_fault_leaves_a_run_green_without_its_checks(tmp_path, gdb_suite):
    tree = tmp_path / "tree"
    (tree / "bin").mkdir(parents=True)
    (tree / "tests").mkdir()
    (tree / "bin/rocgdb").symlink_to(shutil.which("gdb"))
    (tree / "tests/rocgdb").symlink_to(gdb_suite.parents[1])
    results = tmp_path / "results.jsonl"
    command = [sys.executable, ROOT / "bench/sabotage.py", tree, f"--bin={BIN}", f"--keep={tmp_path}"]
    command += [f"--runs={RUNS}", "--seed=1", "--jobs=2", f"--results={results}"]
    # Generous, so that a busy machine cannot spoil an undisturbed run.
    command += ["--timeout=30", "--file-timeout=120", "--files", *FILES, "--ways", *WAYS]
    done = subprocess.run(command, capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert "left out" not in output and results.exists(), output

    runs = [json.loads(line) for line in results.read_text().splitlines()[1:]]
    assert len(runs) == RUNS, output
    assert {run["runner"] for run in runs} == {"run", "test_rocgdb"}
    assert len({run["victim"] for run in runs}) >= 3
    # The faults did harm, and the oracle saw it.
    assert any(run["lost"] and run["exit_code"] for run in runs), output
    assert done.returncode == 0 and f"dejaroc: 0 false greens in {RUNS} runs" in output, output
