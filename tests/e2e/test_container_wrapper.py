"""What docker/run asks of the engine."""

import os
import shlex
import subprocess

import pytest
from helpers import ROOT, script


def wrapper(ws, *args, cwd=None, env=None):
    return subprocess.run(
        [ROOT / "docker/run", *args],
        cwd=cwd or ws.root,
        env=ws.env | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def pairs(words):
    return set(zip(words, words[1:], strict=False))


def test_it_passes_what_gpu_debugging_needs_and_mounts_the_tree(ws):
    tree = ws.root / "rocm 7"
    tree.mkdir()
    words = shlex.split(wrapper(ws, "--print", "--rocm=rocm 7", "test_rocgdb", "--parallel").stdout)
    assert words[:2] == ["docker", "run"]
    assert words[-3:] == ["dejaroc-test", "test_rocgdb", "--parallel"]
    assert pairs(words) >= {
        ("--device", "/dev/kfd"),
        ("--device", "/dev/dri"),
        ("--group-add", "video"),
        ("--ipc", "host"),
        ("--cap-add", "SYS_PTRACE"),
        ("--security-opt", "seccomp=unconfined"),
        ("--user", f"{os.getuid()}:{os.getgid()}"),
        ("--volume", f"{tree}:{tree}:ro"),
        ("--env", f"OUTPUT_ARTIFACTS_DIR={tree}"),
        ("--volume", f"{ws.root}:{ws.root}"),
        ("--volume", "/tmp/dejaroc-locks:/tmp/dejaroc-locks"),
    }


def test_the_engine_gets_each_word_whole_and_its_exit_code_comes_back(ws):
    engine = script(ws.root / "engine", "printf '%s\\n' \"$@\"; exit 3")
    done = wrapper(
        ws,
        "--engine",
        engine,
        "--no-gpu",
        "--image",
        "mine",
        "--with=--network=none",
        "echo",
        "a * b",
        env={"DEJAROC_TOKEN": "secret", "ROCR_VISIBLE_DEVICES": "1", "OTHER": "x", "CHANGE_ID": "7"},
    )
    words = done.stdout.splitlines()
    assert done.returncode == 3
    assert words[-4:] == ["--network=none", "mine", "echo", "a * b"]
    assert pairs(words) >= {
        ("--env", "DEJAROC_TOKEN"),
        ("--env", "ROCR_VISIBLE_DEVICES"),
        ("--env", "CHANGE_ID"),
        ("--env", "HARD_STATE"),
    }
    assert "secret" not in done.stdout
    assert not {"--device", "OTHER", "--tty"} & set(words)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--rocm", "absent"], "--rocm absent is not a directory"),
        (["--rocm"], "--rocm needs a value"),
        (["--rocm="], "--rocm needs a value"),
        (["--rocm", "a:b"], "has a colon"),
        (["--strict"], "docker/run dejaroc run --strict"),
        (["--engine", "no-such-engine"], "no-such-engine is not on PATH"),
    ],
)
def test_mistakes_are_named(ws, args, message):
    (ws.root / "a:b").mkdir()
    done = wrapper(ws, "--no-gpu", *args)
    assert done.returncode == 2
    assert message in done.stderr
