"""What earlier runs say about a red one."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import script
from serving import WITH_TOKEN, Server

UPGRADE = "the debugger changed from GDB 13.1 to GDB 16.3."


class Upgrade:
    """One suite, a debugger under which it passes, and one under which it fails."""

    def __init__(self, ws):
        self.ws = ws
        ws.add("count", 'gdb_start\ngdb_test "print 1" " = 1"\ngdb_test {print $count} " = 8" "count"')
        for name, version, count in (("old", "13.1", 8), ("new", "16.3", 4)):
            body = f"""
                case "$*" in *--version*) echo "GNU gdb (GDB) {version}"; exit;; esac
                exec {shutil.which("gdb")} -iex 'set $count = {count}' "$@"
            """
            script(ws.root / name / "gdb", body)

    def run(self, debugger, *args, exit, **options):
        self.ws.run("--gdb", f"{debugger}/gdb", "--retries", 0, "gdb.t", *args, exit=exit, **options)
        return self.ws.latest.name

    def green(self, *args, **options):
        return self.run("old", *args, exit=0, **options)

    def red(self, *args, **options):
        return self.run("new", *args, exit=1, **options)


@pytest.fixture
def upgrade(ws):
    return Upgrade(ws)


def failing_attempt(directory):
    attempts = [json.loads(line) for line in (directory / "attempts.jsonl").read_text().splitlines()]
    (attempt,) = (one for one in attempts if "failures" in one)
    return attempt


def assert_explained(ws, green, directory=None):
    directory = directory or ws.latest
    attempt = failing_attempt(directory)
    run = {"id": green, "debugger": "GDB 13.1"}
    assert attempt["failures"][0]["last_good"] == {"run": run, "text": "$2 = 8"}
    assert attempt["parting"] == {"run": run, "command": "print $count", "good": "$2 = 8", "bad": "$2 = 4"}
    assert f"Since the last green run, {green[-8:]}: {UPGRADE}" in ws.call("report", directory, exit=1)


def count_transcripts(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT count(*) FROM transcripts").fetchone()[0]


def test_a_red_run_names_the_last_good_reply_and_what_changed(ws, upgrade):
    first_red = upgrade.red()
    assert "There is no earlier green run to compare with." in ws.call("report", exit=1)
    assert "parting" not in failing_attempt(ws.latest)
    upgrade.green()
    green = upgrade.green()
    red = upgrade.red()
    assert_explained(ws, green)
    upgrade.red()
    assert_explained(ws, green)
    assert count_transcripts(ws.root / ".dejaroc/db.sqlite") == 2

    assert ws.json("report", "previous", exit=1)["run"] == red
    assert ws.json("report", "last-green")["run"] == green
    assert ws.json("report", red, "--baseline", "previous", exit=1)["baseline"] == green
    assert "no earlier green run" in ws.call("diff", "last-green", first_red, exit=2)


def test_a_run_with_other_flags_is_told_so(ws, upgrade):
    green = upgrade.green()
    upgrade.red("--cflags=-O2")
    report = ws.call("report", exit=1)
    assert f"{green[-8:]}: {UPGRADE[:-1]}; the flags changed from none to -O2." in report
    assert failing_attempt(ws.latest)["parting"]["run"]["id"] == green
    assert "no earlier run with the same" in ws.call("diff", "previous", "latest", exit=2)


def test_a_pull_request_is_compared_with_its_base_branch(ws, upgrade):
    on_main = upgrade.green("--label", "branch=main")
    upgrade.green("--label", "branch=release")
    upgrade.green("--label", "branch=main", "--label", "pull_request=6")
    request = {"GITHUB_ACTIONS": "true", "GITHUB_HEAD_REF": "fix", "GITHUB_BASE_REF": "main"}
    upgrade.red("--label", "pull_request=7", env=request)
    assert f"Since the last green run on main, {on_main[-8:]}: {UPGRADE}" in ws.call("report", exit=1)


def test_a_failure_with_no_change_says_so(ws):
    ws.add("a", "pass one; if {[file exists $env(HARD_STATE)/broken]} {fail two}")
    ws.run("gdb.t")
    (ws.state / "broken").touch()
    assert ": nothing that was tested changed." in ws.run("gdb.t", "--retries", 0, exit=1)


def test_a_baseline_directory_serves_with_no_database(ws, upgrade):
    green = upgrade.green()
    shutil.move(ws.latest, ws.root / "artifact")
    shutil.rmtree(ws.root / ".dejaroc")
    upgrade.red("--baseline", "artifact")
    assert_explained(ws, green)

    upgrade.red()
    assert "$2 = 8" not in ws.call("report", exit=1)
    again = ws.call("report", "--baseline", "artifact", exit=1)
    assert "last good $2 = 8" in again
    assert UPGRADE in again


def test_a_merge_adds_what_its_shards_could_not_know(ws, upgrade):
    ws.add("other", "pass one")
    for debugger, exit in (("old", 0), ("new", 1)):
        for shard in (1, 2):
            upgrade.run(debugger, "--shard", f"{shard}/2", "--out", f"{debugger}-shards/{shard}", exit=None)
        green = ws.latest.name
        ws.call("merge", f"{debugger}-shards", exit=exit)
    assert_explained(ws, green)


def test_transcripts_last_through_reuse_and_import(ws, upgrade):
    upgrade.green()
    shutil.rmtree(ws.latest)
    reused = upgrade.green("--reuse")
    assert ws.report().job("count")["reused"]
    ws.call("import", ws.latest, "--db", "other.sqlite")
    shutil.rmtree(ws.latest)
    upgrade.red("--db", "other.sqlite")
    assert_explained(ws, reused)


def test_the_server_explains_an_upload_and_serves_as_a_baseline(ws, upgrade):
    server = Server(ws)
    upload = {"env": WITH_TOKEN}
    green = upgrade.green("--upload", server.url, "--db", "1.sqlite", "--label", "branch=main", **upload)
    red = upgrade.red("--upload", server.url, "--db", "2.sqlite", "--label", "branch=main", **upload)
    assert "parting" not in failing_attempt(ws.latest)
    assert ws.json("upload", ws.latest, server.url, **upload)["outcome"] == "unchanged"
    served = ws.call("report", f"{server.url}/runs/{red}", exit=1)
    assert UPGRADE in served
    assert "$2 = 8" in served
    assert server.api("runs/previous")["run"] == server.api("runs/last-green")["run"] == green
    assert server.api("compare", before="last-green", after=red)["regressions"] == 1

    for number, name in enumerate(("last-green", green)):
        upgrade.red(
            "--baseline", f"{server.url}/runs/{name}", "--db", f"ci{number}.sqlite", "--label", "branch=main"
        )
        assert_explained(ws, green)


def test_gc_drops_the_transcripts_that_no_run_has(ws, upgrade):
    server = Server(ws)
    upgrade.red("--upload", server.url, env=WITH_TOKEN)
    upgrade.green("--upload", server.url, env=WITH_TOKEN)
    assert count_transcripts(ws.root / "server.sqlite") == 2
    ws.call("gc", "--db", "server.sqlite", "--keep", 1)
    assert count_transcripts(ws.root / "server.sqlite") == 1


def test_a_damaged_transcript_costs_only_the_explanation(ws, upgrade):
    upgrade.green()
    with closing(sqlite3.connect(ws.root / ".dejaroc/db.sqlite")) as connection, connection:
        connection.execute("UPDATE transcripts SET data = 'damaged'")
    upgrade.red()
    assert "parting" not in failing_attempt(ws.latest)


def test_a_green_run_says_what_it_did_against_its_baseline(ws):
    ws.add("a", "pass kept; fail mended; pass old-name; pass last")
    ws.run("gdb.t", "--retries", 0, exit=1)
    baseline = ws.latest.name[-8:]
    ws.add("a", "pass kept; pass mended; pass new-name; pass last")
    ws.add("b", "pass one; pass two")
    sentence = "added 2 passing checks and no failure, fixed 1 failure, and lost no passing check."
    assert f"Against the baseline {baseline}, this run {sentence}" in ws.run(
        "gdb.t", "--baseline", "previous"
    )
    assert "this run added, fixed and lost nothing." in ws.run("gdb.t", "--baseline", "last-green")
    kept_out = ws.xfail({"file": "gdb.t/b.exp", "expect": "skip", "reason": "slow"})
    assert "and lost 2 passing checks." in ws.run("gdb.t", "--baseline", "previous", "--xfail", kept_out)


@pytest.mark.parametrize(
    ("now", "summary"),
    [
        (
            "pass one; pass two; pass three",
            "added no passing check and no failure, fixed 1 failure, and lost no",
        ),
        (
            "pass one; pass two; pass four",
            "added 1 passing check and no failure, fixed 1 failure, and lost no",
        ),
        ("pass one; pass two", "fixed and lost nothing. It skips or lacks 1 check that failed there."),
        ("pass one; pass two; unsupported three", "It skips or lacks 1 check that failed there."),
        (
            "pass one; setup_kfail gdb/1 *-*-*; fail two; fail three",
            "fixed no failure, and lost 1 passing check.",
        ),
    ],
)
def test_only_a_pass_is_a_fix_and_a_known_failure_is_no_pass(ws, now, summary):
    ws.add("a", "pass one; pass two; fail three")
    ws.run("gdb.t", "--retries", 0, exit=1)
    ws.add("a", now)
    assert summary in ws.run("gdb.t", "--retries", 0, "--baseline", ws.latest, exit=None)


def test_a_run_that_only_tolerated_the_failure_is_not_its_last_green_one(ws):
    ws.add("a", "pass one")
    ws.run("gdb.t")
    green = ws.latest.name
    ws.add("a", "fail one")
    ws.run("gdb.t", "--retries", 0, exit=1)
    ws.run("gdb.t", "--retries", 0, "--baseline", ws.latest, "--fail-on", "new")
    output = ws.run("gdb.t", "--retries", 0, "--baseline", ws.latest, exit=1)
    assert f"Since the last green run, {green[-8:]}: the test files changed.\n" in output


def test_a_green_run_of_other_files_is_no_sign_of_a_flake(ws):
    ws.add("a", "pass one")
    ws.add("b", "fail one")
    ws.run("gdb.t/a.exp")
    assert "That run passed none of the jobs that are red here." in ws.run("gdb.t/b.exp", exit=1)
    assert ws.json("triage")["causes"][0]["last_without"] is None
    ws.add("c", "fail new")
    earlier = ws.latest.name
    ws.run("gdb.t/c.exp", exit=1)
    assert {c["signature"]: c["last_without"] for c in ws.json("triage")["causes"]}["wrong: new"] == earlier


def test_long_values_are_shown_where_they_differ(ws):
    flags = " ".join(f"-DNAME_{number}=1" for number in range(20))
    ws.add("a", "gdb_assert {[string match *-O0 $CFLAGS_FOR_TARGET]} plain")
    ws.run("gdb.t", f"--cflags={flags} -O0")
    assert "the flags changed from … -O0 to … -O2." in ws.run("gdb.t", f"--cflags={flags} -O2", exit=1)
    assert "flags: … -O0 -> … -O2" in ws.call("triage")


def test_the_parting_is_no_later_than_the_failure_and_a_known_failure_is_no_good_reply(ws):
    debugger = script(ws.root / "gdb", 'exec gdb -iex "set \\$v = $HARD_V" "$@"')
    known = 'if {$env(HARD_V) == 1} { setup_kfail gdb/1 *-*-* }; gdb_test "print 7" " = 8"'
    ws.add("known", "gdb_start; pass start; " + known)
    ws.add(
        "masked",
        'gdb_start; gdb_test {print/x {$v * 0x1000000, 1}} "0x1000000, 0x1."; gdb_test {print $v} ".*"',
    )
    ws.add("again", 'gdb_start; gdb_test {print $v++} ".*" first; gdb_test {print $v++} " = 2" second')
    ws.run("gdb.t", "--gdb", debugger, env={"HARD_V": "1"})
    output = ws.run("gdb.t", "--gdb", debugger, "--retries", 0, env={"HARD_V": "5"}, exit=1)
    report = ws.report()
    assert report.job("known")["failures"][0]["last_good"] is None
    assert report.job("masked")["parting"] is None
    assert "first differs from the last good run at  print $v++" in output
