import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest
from helpers import ONCE, ROOT


def test_junit_has_a_case_for_each_job_with_its_earlier_attempts(ws):
    ws.add("passes", "pass same; pass same")
    ws.add("fails", 'fail "bell \\x07"')
    ws.add("flakes", ONCE + "pass a; if {$first} {fail b}")
    ws.add("skips", 'unsupported "no device"')
    ws.run(toolchain="gcc,llvm", exit=1)
    root = ET.parse(ws.latest / "junit.xml").getroot()
    cases = {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")}
    assert len(cases) == 8
    assert [cases[f"gdb.t/{name}.exp [llvm]"] for name in ("passes", "fails", "flakes", "skips")] == [
        [],
        ["failure", "rerunFailure"],
        ["flakyFailure"],
        ["skipped"],
    ]
    assert [root.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["8", "2", "0", "2"]


def test_junit_is_not_green_when_nothing_was_tested(ws):
    ws.add("skips", "unsupported a")
    ws.run(exit=3)
    (error,) = ET.parse(ws.latest / "junit.xml").iter("error")
    assert error.get("message") == "INCOMPLETE: nothing was tested"


def test_github_gets_annotations_a_summary_and_labels_and_obeys_no_test(ws):
    for n in range(12):
        ws.add(f"t{n}", f'fail "{n} 100%, ##\\[error\\]x\\n::warning::from a test"')
    summary = ws.root / "step-summary"
    variables = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": str(summary),
        "GITHUB_SHA": "abc123",
        "GITHUB_REF": "refs/pull/7/merge",
        "GITHUB_HEAD_REF": "topic",
        "RUNNER_NAME": "node-3",
    }
    output = ws.run("--retries", 0, "--label", "nightly=yes", env=variables, exit=1)
    token = re.match(r"::stop-commands::(\w+)\n", output)[1]
    commands = output.split(f"::{token}::\n")[1].splitlines()
    assert len(commands) == 10
    assert (
        commands[0] == "::error title=gdb.t/t0.exp [gcc],file=suite/gdb.t/t0.exp,line=1"
        "::wrong: 0 100%25, ##[error]x%0A::warning::from a test%0Agdb.t/t0.exp:1"
    )
    assert (
        commands[-1]
        == "::error title=dejaroc::FAIL: 12 jobs failed%0AThere is no earlier green run to compare with."
    )
    assert summary.read_text() == (ws.latest / "summary.md").read_text()
    assert summary.read_text().startswith("## FAIL: 12 jobs failed\n")
    assert ws.report()["labels"] == {
        "branch": "topic",
        "commit": "abc123",
        "nightly": "yes",
        "pull_request": "7",
        "runner": "node-3",
    }


GITHUB_MAIN = {"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/main", "GITHUB_EVENT_NAME": "push"}


@pytest.mark.parametrize(
    "variables, number",
    [
        (GITHUB_MAIN | {"GITHUB_EVENT_NAME": "pull_request_target", "GITHUB_HEAD_REF": "main"}, "7"),
        (GITHUB_MAIN | {"GITHUB_EVENT_NAME": "workflow_run", "GITHUB_EVENT_PATH": "absent"}, "unknown"),
        ({"GITLAB_CI": "true", "CI_EXTERNAL_PULL_REQUEST_IID": "7"}, "7"),
        ({"JENKINS_URL": "jenkins", "GERRIT_CHANGE_NUMBER": "7"}, "7"),
        ({"BUILDKITE_PULL_REQUEST": "7"}, "7"),
    ],
)
def test_a_pull_request_in_the_name_of_main_is_never_its_baseline(ws, variables, number):
    ws.add("a", "pass one; pass two")
    ws.run(env=GITHUB_MAIN)
    ws.add("a", "pass one; fail two")
    payload = ws.root / "event.json"
    payload.write_text('{"pull_request": {"number": 7}}')
    gate = ("--label", "branch=main", "--baseline", "branch=main", "--fail-on", "new", "--retries", 0)
    for _ in range(2):
        ws.run(*gate, env={"GITHUB_EVENT_PATH": str(payload)} | variables, exit=1)
    assert ws.report()["labels"]["pull_request"] == number


def test_a_branch_that_jenkins_names_with_its_remote_is_a_baseline(ws):
    ws.add("a", "pass one; fail two")
    ws.run("--retries", 0, env={"JENKINS_URL": "jenkins", "GIT_BRANCH": "origin/main"}, exit=1)
    ws.run("--baseline", "branch=main", "--fail-on", "new")


def test_an_empty_label_declares_a_run_to_be_the_branch_s_own(ws):
    ws.add("a", "pass one")
    ws.run("--label", "pull_request=", env=GITHUB_MAIN | {"GITHUB_EVENT_NAME": "repository_dispatch"})
    ws.run("--baseline", "branch=main")


def test_the_example_workflow_passes_actionlint():
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=ROOT / "build/actionlint/bin")
    if not actionlint:
        pytest.skip(
            "actionlint is not in Debian or Ubuntu; with micromamba on PATH, scripts/setup installs it"
        )
    done = subprocess.run(
        [actionlint, ROOT / "docs/examples/github-actions.yml"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")
