import json
import shutil

from helpers import wait_for
from sums import sum_text


def make_runs(ws, count):
    ws.add("a", 'fail "x"')
    runs = []
    for _ in range(count):
        ws.run("gdb.t/a.exp", "--retries", 0, exit=1)
        runs.append(ws.latest)
    return runs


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


def test_a_run_under_way_stays_and_a_killed_one_is_stored_first(ws):
    ws.add("a", 'pass "x"')
    ws.add("hang", "close [open $env(HARD_STATE)/began w]; sleep 200")
    process = ws.start(*ws.run_args("gdb.t", "-j", 2))
    wait_for(lambda: (ws.state / "began").exists() and (ws.latest / "attempts.jsonl").stat().st_size > 0)
    run = ws.latest
    assert "a dejaroc is running in it" in ws.call("gc", "--keep", 0)
    process.kill()
    process.wait()
    wait_for(lambda: ws.json("gc", "--keep", 0)["removed"])
    assert not run.exists()
    assert [job["status"] for job in ws.json("report", run.name, exit=3)["jobs"]] == ["passed", "not-run"]


def test_the_database_shrinks(ws):
    text = sum_text({"a": ["FAIL: x"]})
    noise = "".join(f"{hash((n, n)):x}\n" for n in range(100_000))
    (ws.root / "gdb.sum").write_text(text)
    (ws.root / "gdb.log").write_text(text.replace("FAIL:", noise + "FAIL:"))
    ws.call("import", "gdb.sum")
    database = ws.root / ".dejaroc/db.sqlite"
    before = database.stat().st_size
    ws.call("gc", "--older-than", "30d")
    assert database.stat().st_size < before / 2


def test_shards_are_not_stored_and_slurm_tasks_are_not_pulled_from_under(ws):
    (run,) = make_runs(ws, 1)
    (run / "slurm.json").touch()
    (run / "report.json").unlink()
    ws.run("gdb.t", "--shard", "1/1", "--retries", 0, exit=1)
    assert "`dejaroc merge` stores the whole" in ws.call("import", ws.latest, exit=2)
    collected = ws.json("gc", "--keep", 0)
    assert len(collected["removed"]) == 1 and "Slurm tasks may be at work" in collected["kept"][0]["reason"]
    assert ws.json("history", "a")["configurations"][0]["runs"] == 1
