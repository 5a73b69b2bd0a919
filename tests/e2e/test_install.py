"""An installed prefix and its documents. scripts/check-packages has the checks that need whole builds."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import BIN, ROOT

PROGRAMS = ["dejaroc", "test_rocgdb", "test_rocr-debug-agent"]


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def helps(*command):
    """Each command's words and its --help."""
    text = output_of(BIN / command[0], *command[1:], "--help")
    yield command, text
    for name in re.findall(r"^  ([a-z][\w-]*)", text.partition("\nSubcommands:")[2], re.IGNORECASE | re.M):
        yield from helps(*command, name)


def flags_in(help_text):
    names = re.findall(r"^ {2,10}(?:-\w, ?)?((?:--[\w-]+,? ?)+)", help_text, re.M)
    return set(re.findall(r"--[\w-]+", " ".join(names)))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, then moved to one whose name Tcl and shells would split."""
    root = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", ROOT / "build", "--prefix", root / "first")
    return (root / "first").rename(root / "moved [here] $HOME")


def test_a_moved_prefix_runs_the_bundled_suite_from_its_own_files(ws, prefix):
    ws.call(
        "run",
        "gdb.dwarf2/no-cfa-rule.exp",
        "gdb.dwarf2/debug-frame.exp",
        "--toolchain",
        "gcc",
        program=prefix / "bin/dejaroc",
    )
    statuses = ws.report().statuses()
    assert statuses["debug-frame"] == "passed"
    if os.uname().machine == "x86_64":
        assert statuses["no-cfa-rule"] == "expected"
    record = (ws.latest / "run.json").read_text()
    assert str(prefix / "share/dejaroc/testsuites") in record
    assert f"{ROOT}/testsuites" not in record


def test_nothing_installed_points_outside_the_prefix(prefix):
    assert [path for path in prefix.rglob("*") if prefix not in path.resolve().parents] == []
    assert list(prefix.rglob("__pycache__")) == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_program_tells_the_version_of_the_project(prefix, program):
    (version,) = re.findall(r"project\(dejaroc VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert output_of(prefix / "bin" / program, "--version") == f"dejaroc {version}\n"


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_man_page_is_sound_and_has_every_flag_under_its_command(prefix, program):
    page = prefix / f"share/man/man1/{program}.1"
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning", page], capture_output=True, text=True).stdout
    assert [line for line in lint.splitlines() if "missing date" not in line] == []
    text = re.sub(".\b", "", output_of("mandoc", "-Tascii", "-Owidth=400", page))
    for command, help_text in helps(program):
        heading = "OPTIONS" if len(command) == 1 else "   " + " ".join(command)
        section = re.search(rf"^{heading}\n((?: {{5}}.*\n|\n)*)", text, re.M)[1]
        assert flags_in(help_text) - {"--help"} <= set(re.findall(r"--[\w-]+", section)), command


@pytest.fixture
def complete(ws, prefix):
    def candidates(*words):
        source = prefix / "share/bash-completion/completions" / words[0]
        body = r"""
            set -u
            source "$1"; shift
            compopt() { echo "<$2>"; }
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            read -r _ _ function _ < <(complete -p "$1")
            "$function" "$1" "${!#}"
            printf '%s\n' "${COMPREPLY[@]}"
        """
        env = ws.env | {"PATH": f"{BIN}:{ws.env['PATH']}"}
        return output_of("bash", "-c", body, "bash", source, *words, cwd=ws.root, env=env).split()

    return candidates


@pytest.mark.parametrize("program", PROGRAMS)
def test_completion_offers_every_command_and_its_flags(complete, program):
    for command, help_text in helps(program):
        assert set(complete(*command, "--")) == flags_in(help_text), command
        if len(command) > 1:
            assert command[-1] in complete(*command[:-1], "")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["run", "--gpu", ""], ["auto", "required", "off"]),
        (["run", "--gpu", "=", "r"], ["required"]),
        (["--config", "list", "run", "--retry-b"], ["--retry-budget"]),
        (["run", "--config", ""], ["<default>"]),
        (["run", "--rocm", ""], ["<dirnames>"]),
        (["run", "-j", ""], []),
        (["xfail", "ex"], ["export"]),
        (["run", "--", "--"], []),
        (["run", "gdb."], ["gdb.dwarf2", "gdb.rocm"]),
        (["run", "--label", "a", "=", "b", "--strict", "gdb.dwarf2/mac"], ["gdb.dwarf2/macros.exp"]),
    ],
)
def test_completion_knows_what_each_place_takes(complete, words, expected):
    assert complete("dejaroc", *words) == expected


def test_completion_offers_the_named_suites_files(ws, complete):
    ws.add("mine", "pass one")
    assert complete("dejaroc", "run", "--testsuite", "=", "suite", "gdb.t/") == ["gdb.t/mine.exp"]


def test_completion_offers_runs_and_keeps_their_names_as_text(ws, complete):
    for name in ("latest", "la$(>ran)"):
        (ws.root / ".dejaroc/runs" / name).mkdir(parents=True)
    assert set(complete("dejaroc", "report", "la")) == {"<default>", "latest", r"la\$\(\>ran\)"}
    assert "latest" in complete("dejaroc", "diff", "latest", "")
    assert not (ws.root / "ran").exists()


def test_no_setting_turns_a_run_into_a_document(ws):
    assert "gdb.dwarf2/macros.exp" in ws.call("list", env={"DEJAROC_GENERATE": "man"})
    (ws.root / "dejaroc.toml").write_text('generate = "man"\n')
    assert 'unknown key "generate"' in ws.call("list", exit=2)


def launch(package, function, *args):
    code = f"from dejaroc.launch import {function}; {function}()"
    return subprocess.run(
        [sys.executable, "-c", code, *args], cwd=package.parent, capture_output=True, text=True
    )


@pytest.mark.parametrize("program", PROGRAMS)
def test_pips_commands_start_the_program_under_their_own_names(tmp_path, prefix, program):
    package = shutil.copytree(ROOT / "harness/dejaroc", tmp_path / "dejaroc")
    function = program.replace("-", "_")
    assert launch(package, function).returncode == 2
    (package / "prefix").symlink_to(prefix)
    assert launch(package, function, "--help").stdout == output_of(BIN / program, "--help")
