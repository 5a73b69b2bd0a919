"""What an earlier release stored still opens, and means what it meant. tests/stored/make adds a release."""

import json

import pytest
from helpers import ROOT
from stored import answers

RELEASES = sorted(path.parent for path in ROOT.glob("tests/stored/*/answers.json"))
# Answers that were wrong. This command had no cause, and so it excused any crash of its check.
MENDED = {"/runs/latest/job?file=gdb.t/crash.exp&toolchain=gcc/commands/xfail"}


def differences(then, now, place=""):
    """Where `now` departs from `then`, other than by having more keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, part in then.items():
            if key in now:
                yield from differences(part, now[key], f"{place}/{key}")
            else:
                yield f"{place}/{key} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, part in enumerate(then):
            yield from differences(part, now[index], f"{place}/{index}")
    elif then != now and place not in MENDED:
        yield f"{place} was {then!r}, and is {now!r}"


def test_only_added_keys_are_no_difference():
    assert RELEASES
    assert not list(differences({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}], "d": 3}))
    for now in ({}, {"a": []}, {"a": [{"b": 2}]}, {"a": [{"b": 1}, {"b": 1}]}, {"a": None}):
        assert list(differences({"a": [{"b": 1}]}, now))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_stored_files_give_the_answers_of_their_release(ws, release):
    then = json.loads((release / "answers.json").read_text())
    found = list(differences(then, answers(ws, release)))
    assert not found, "\n".join(found)
