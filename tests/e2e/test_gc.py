import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from helpers import BIN, wait_for
from serving import WITH_TOKEN, Server
from sums import sum_text, write_sum


def make_runs(ws, count):
    ws.add("a", 'fail "x"')
    runs = []
    for _ in range(count):
        ws.run("gdb.t/a.exp", "--retries", 0, exit=1)
        runs.append(ws.latest)
    return runs


def write_noisy_sum(ws, day):
    """A .sum whose failure has a log that is about 400 kB when compressed."""
    text = sum_text({"a": ["FAIL: x"]}, day)
    noise = random.Random(day).randbytes(400_000).hex("\n", 32)
    (ws.root / f"{day}.sum").write_text(text)
    (ws.root / f"{day}.log").write_text(text.replace("FAIL:", noise + "\nFAIL:"))
    return ws.root / f"{day}.sum"


def reasons(collected):
    return [kept["reason"] for kept in collected["kept"]]


def test_by_count_and_the_results_stay(ws):
    runs = make_runs(ws, 3)
    report = ws.report(runs[0])
    assert "Would remove 2 run directories" in ws.call("gc", "--keep", 1, "--dry-run")
    assert all(run.exists() for run in runs)
    assert ws.json("gc", "--keep", 1)["logs"]["runs"] == 2
    assert sorted(runs[0].parent.iterdir()) == [runs[2], runs[2].parent / "latest"]
    assert ws.json("report", runs[0].name, exit=1) == report
    assert ws.json("history", "a")["configurations"][0]["runs"] == 3
    assert "Removed 0 run directories (0 kB) and the stored logs of 0 runs" in ws.call("gc", "--keep", 1)


def test_by_age(ws):
    old, new = make_runs(ws, 2)
    header = json.loads((old / "run.json").read_text())
    header["started"] -= 8 * 86400
    (old / "run.json").write_text(json.dumps(header))
    assert ws.json("gc", "--older-than", "9d")["removed"] == []
    ws.call("gc", "--older-than", "1w")
    assert not old.exists() and new.exists()
    assert "an age such as" in ws.call("gc", "--older-than", "30", exit=2)
    assert "say what is to go" in ws.call("gc", exit=2)


def test_only_what_is_provably_a_run_goes(ws):
    (run,) = make_runs(ws, 1)
    outside = shutil.copytree(run, ws.root / "elsewhere" / run.name)
    ws.call("import", outside)
    renamed = shutil.copytree(run, run.parent / "keep-this-one")
    (run / "link").symlink_to(outside)
    (run.parent / "linked").symlink_to(outside)
    for name, content in (("notes", "notes.txt"), ("foreign", "run.json")):
        (run.parent / name).mkdir()
        (run.parent / name / content).write_text("{}")
    assert len(ws.json("gc", "--keep", 0)["kept"]) == 3
    assert sorted(path.name for path in run.parent.iterdir()) == ["foreign", renamed.name, "linked", "notes"]
    assert (outside / "run.json").exists()


def test_a_run_under_way_stays_and_a_killed_one_until_it_is_stored(ws):
    ws.add("a", 'pass "x"')
    ws.add("hang", "close [open $env(HARD_STATE)/began w]; sleep 200")
    process = ws.start(*ws.run_args("gdb.t", "-j", 2))
    wait_for(lambda: (ws.state / "began").exists() and (ws.latest / "attempts.jsonl").stat().st_size > 0)
    run = ws.latest
    assert "a dejaroc is running in it" in ws.call("gc", "--keep", 0)
    process.kill()
    process.wait()
    wait_for(lambda: "does not have its results" in ws.call("gc", "--keep", 0))
    assert run.exists() and ws.latest == run
    ws.call("import", run)
    ws.call("gc", "--keep", 0)
    assert not run.exists()
    assert [job["status"] for job in ws.json("report", run.name, exit=3)["jobs"]] == ["passed", "not-run"]


def test_a_run_that_was_resumed_and_killed_keeps_its_later_results(ws):
    (run,) = make_runs(ws, 1)
    attempt = json.loads((run / "attempts.jsonl").read_text())
    with open(run / "attempts.jsonl", "a") as attempts:
        print(json.dumps(attempt | {"number": 2}), file=attempts)
    assert "lacks the later results" in reasons(ws.json("gc", "--keep", 0))[0]
    ws.call("import", run)
    assert len(ws.json("gc", "--keep", 0)["removed"]) == 1


def test_runs_of_another_database_stay_out_of_this_one(ws):
    (own,) = make_runs(ws, 1)
    ws.run("gdb.t", "--retries", 0, "--db", "other.sqlite", exit=1)
    other = ws.latest
    assert ws.json("gc", "--keep", 1)["removed"] == []
    assert "does not have its results" in reasons(ws.json("gc", "--keep", 0))[0]
    assert ws.json("report", "latest", exit=1)["run"] == own.name
    assert "there is no database" in ws.call("gc", "--keep", 0, "--db", "typo.sqlite")
    assert other.exists() and not (ws.root / "typo.sqlite").exists()
    ws.call("gc", "--keep", 0, "--db", "other.sqlite")
    assert not other.exists()


def test_runs_that_moved_with_their_database_go(ws):
    make_runs(ws, 1)
    shutil.copytree(ws.root / ".dejaroc", ws.root / "copy/.dejaroc", symlinks=True)
    assert len(ws.json("gc", "--keep", 0, cwd=ws.root / "copy")["removed"]) == 1


def test_repros_are_counted_apart(ws):
    (run,) = make_runs(ws, 1)
    for _ in range(2):
        ws.call("repro", "latest", exit=1)
    collected = ws.json("gc", "--keep", 1)
    assert len(collected["removed"]) == collected["logs"]["runs"] == 1
    assert run.exists()


def test_a_shard_stays_until_a_whole_merge_has_it(ws):
    ws.add("a", 'fail "x"')
    ws.add("b", 'fail "x"')
    shards = []
    for index in (1, 2):
        ws.run("gdb.t", "--shard", f"{index}/2", "--retries", 0, exit=1)
        shards.append(ws.latest)
    assert "`dejaroc merge` stores the whole" in ws.call("import", ws.latest, exit=2)
    assert ["has no merge of it" in reason for reason in reasons(ws.json("gc", "--keep", 0))] == [True, True]
    ws.call("merge", shards[0], exit=None)
    first, second = reasons(ws.json("gc", "--keep", 0))
    assert "may be merged again" in first and "has no merge of it" in second
    ws.call("merge", *shards, exit=1)
    assert ws.json("gc", "--keep", 1)["removed"] == []
    ws.run("gdb.t", "--shard", "1/2", "--retries", 0, exit=1)
    repeated = ws.latest
    assert len(ws.json("gc", "--keep", 0)["removed"]) == 3
    assert repeated.exists()
    assert [job["status"] for job in ws.json("report", "latest", exit=1)["jobs"]] == ["failed", "failed"]


def test_slurm_tasks_are_not_pulled_from_under(ws):
    (run,) = make_runs(ws, 1)
    (run / "slurm.json").touch()
    (run / "report.json").unlink()
    assert "Slurm tasks may be at work" in reasons(ws.json("gc", "--keep", 0))[0]


@pytest.mark.parametrize("auto_vacuum", ["INCREMENTAL", "NONE"])
def test_a_running_server_s_database_shrinks_and_local_runs_stay(ws, auto_vacuum):
    (run,) = make_runs(ws, 1)
    database = ws.root / "server.sqlite"
    ws.call("import", *(write_noisy_sum(ws, day) for day in (1, 2, 3)), "--db", database)
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(f"PRAGMA auto_vacuum = {auto_vacuum}; VACUUM")
    server = Server(ws)
    ws.call("upload", run, server.url, env=WITH_TOKEN)
    ids = server.run_ids()
    before = database.stat().st_size
    collected = ws.json("gc", "--db", database, "--keep", 0)
    assert collected["logs"]["runs"] == 4 and "belongs to another database" in reasons(collected)[0]
    assert database.stat().st_size + (ws.root / "server.sqlite-wal").stat().st_size < before / 3
    assert server.run_ids() == ids and run.exists()


def test_old_uploads_leave_a_server_but_for_those_that_a_name_stands_for(ws):
    server = Server(ws)
    for number, outcome in enumerate(["pass", "pass", "fail", "fail"]):
        ws.add("a", f"pass only{number}; {outcome} x")
        ws.run("gdb.t", "--retries", 0, "--upload", server.url, env=WITH_TOKEN, exit=None)
    ids = server.run_ids()
    database = ws.root / "server.sqlite"
    assert ws.json("gc", "--keep", 0, "--dry-run", env={"DEJAROC_DB": str(database)})["uploads"] == 0
    assert "also 2 uploaded runs" in ws.call("gc", "--db", database, "--keep", 0, "--dry-run")
    assert server.run_ids() == ids
    assert ws.json("gc", "--db", database, "--keep", 0)["uploads"] == 2
    assert server.run_ids() == [ids[0], ids[2]]
    assert "2 checks passed" in ws.call("report", f"{server.url}/runs/{ids[2]}")
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM check_lists").fetchone() == (2,)


def test_what_an_earlier_gc_left_unused_is_given_back(ws):
    ws.call("import", write_noisy_sum(ws, 1))
    database = ws.root / ".dejaroc/db.sqlite"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("DELETE FROM logs")
    before = database.stat().st_size
    ws.call("gc", "--keep", 1)
    assert database.stat().st_size < before / 2


def on_a_full_disk(ws, before, after):
    """Runs two shell commands in a small file system, which is filled between them."""
    (ws.root / "disk").mkdir()
    mount = "mount -t tmpfs -o size=6m none disk"
    if subprocess.run(["unshare", "-rm", "sh", "-c", mount], cwd=ws.root, check=False).returncode:
        pytest.skip("no mount namespace")
    command = f"{mount}; cd disk; {before} >&2; cat /dev/zero >filler || true; export TMPDIR=$PWD; {after}"
    env = ws.env | {"PATH": f"{BIN}:{ws.env['PATH']}"}
    return subprocess.check_output(["unshare", "-rm", "sh", "-ec", command], cwd=ws.root, env=env, text=True)


def test_directories_go_on_a_full_disk(ws):
    ws.add("a", 'pass "x"')
    run = f"dejaroc run --testsuite {ws.suite} --toolchain gcc gdb.t"
    said = on_a_full_disk(ws, f"({run}; {run})", "dejaroc history a; dejaroc gc --keep 1")
    assert "Removed 1 run directory" in said


def test_a_database_shrinks_on_a_full_disk(ws):
    for day in range(1, 7):
        write_noisy_sum(ws, day)
    after = "dejaroc gc --keep 1; wc -c <.dejaroc/db.sqlite"
    said = on_a_full_disk(ws, "dejaroc import ../*.sum", after)
    assert "the stored logs of 5 runs" in said and int(said.split()[-1]) < 1_000_000


def test_what_a_removed_upload_said_is_not_found(ws):
    server = Server(ws)
    for body in ("fail common", "fail private", "pass fine"):
        ws.add("a", body)
        ws.run("gdb.t", "--retries", 0, "--upload", server.url, env=WITH_TOKEN, exit=None)
        if body == "fail common":
            ws.call("import", write_sum(ws, "gdb.sum", {"a": ["FAIL: common"]}), "--db", "server.sqlite")
    assert ws.json("gc", "--db", "server.sqlite", "--keep", 0)["uploads"] == 2
    assert [server.api("search", q=q)["signatures"]["total"] for q in ("private", "common")] == [0, 1]
    with closing(sqlite3.connect(ws.root / "server.sqlite")) as connection:
        assert not connection.execute("SELECT 1 FROM words WHERE text LIKE '%private%'").fetchall()
