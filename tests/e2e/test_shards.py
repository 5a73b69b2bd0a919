import json
import shutil

import pytest
from helpers import ONCE, ROOT, Workspace, script, wait_for

FILES = {
    "good": 'pass "one"',
    "bad": 'pass "one"; fail "two"',
    "known": 'fail "known"',
    "skips": 'unsupported "no device"',
    "wobbly": ONCE + 'if {$first} { fail "wobbly" } else { pass "wobbly" }',
}
ON_GPU = """
load_lib rocm.exp
if {![info exists env(ROCR_VISIBLE_DEVICES)]} { unsupported "no GPU"; return }
with_rocm_gpu_lock { pass "kernel" }
"""


def shard(ws, number, *args, out=None, exit=0, **options):
    out = out or f"shards/{number.split('/')[0]}"
    return ws.run("--shard", number, "--out", out, *args, exit=exit, **options)


def record(ws, directory):
    return json.loads((ws.root / directory / "run.json").read_text())


def files_of(ws, directory):
    return sorted(job["key"]["file"] for job in record(ws, directory).get("plan", []))


def timings(path, **seconds):
    key = {"toolchain": "gcc", "board": "unix", "failed": False}
    jobs = [{"file": f"gdb.t/{name}.exp", "seconds": s} | key for name, s in seconds.items()]
    path.write_text(json.dumps({"format": 1, "jobs": jobs}))
    return path


@pytest.fixture
def passing(ws):
    for name in "abcd":
        ws.add(name, 'pass "one"')
    return ws


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """Three finished shards of a suite that passes. Tests must leave them as they are."""
    ws = Workspace(tmp_path_factory.mktemp("three"))
    for name in "abc":
        ws.add(name, 'pass "one"')
    ws.outputs = [shard(ws, f"{index}/3") for index in (1, 2, 3)]
    ws.had_database = (ws.root / ".dejaroc").exists()
    return ws


def test_merged_shards_say_what_one_run_says(ws):
    for name, body in FILES.items():
        ws.add(name, body)
    flags = ("--xfail", ws.xfail({"file": "gdb.t/known.exp"}))
    ws.run(*flags, exit=1)
    whole = ws.report()
    for mark in ws.state.iterdir():
        mark.unlink()
    for index in (1, 2, 3):
        shard(ws, f"{index}/3", *flags, "--label", f"machine={index}", "--label", "commit=abc", exit=None)

    output = ws.call("merge", "shards", "--history", "timings.json", exit=1)
    shutil.rmtree(ws.root / "shards")
    merged = ws.report()
    assert merged["run"] != whole["run"] and merged["shard"] is None
    assert sorted(merged.statuses().values()) == ["expected", "failed", "flaky", "passed", "skipped"]
    assert (merged.statuses(), merged["toolchains"]) == (whole.statuses(), whole["toolchains"])
    assert merged["labels"] == {"commit": "abc"}
    assert output.splitlines()[-1] == "FAIL: 1 job failed"
    assert "FAIL: gdb.t/bad.exp: two" in (ws.latest / merged.job("bad")["attempts"][0]["log"]).read_text()
    assert "FAIL: gdb.t/bad.exp: two" in (ws.latest / "gcc/gdb.log").read_text()
    assert len(json.loads((ws.root / "timings.json").read_text())["jobs"]) == 5
    assert ws.json("report", "latest", exit=1) == merged
    shutil.rmtree(ws.latest)
    assert ws.json("report", merged["run"], exit=1)["jobs"] == merged["jobs"]


@pytest.mark.xdist_group("three")
class TestThreeShards:
    def test_each_job_is_in_one_shard_and_no_database_is_made(self, three):
        assert [files_of(three, f"shards/{i}") for i in (1, 2, 3)] == [[f"gdb.t/{n}.exp"] for n in "abc"]
        assert not three.had_database

    def test_a_lone_shard_says_that_it_is_one(self, three):
        last = "PASS (shard 2/3 only): 1 check passed, and no job failed"
        assert three.outputs[1].splitlines()[-1] == last
        assert three.call("report", "shards/2").splitlines()[-1] == last
        assert three.json("report", "shards/2")["shard"] == {"index": 2, "count": 3}
        assert "only shard 2/3" in (three.root / "shards/2/summary.md").read_text()

    def test_all_of_them_pass_in_any_order(self, three):
        assert three.json("merge", "shards/3", "shards/1", "shards/2")["verdict"] == "pass"

    def test_a_missing_shard_is_named_and_its_jobs_can_still_be_run(self, three):
        output = three.call("merge", "shards/1", "shards/3", exit=3)
        assert output.splitlines()[-1] == "INCOMPLETE: 1 job not run: shard 2/3 is missing"
        assert three.report().statuses() == {"a": "passed", "b": "not-run", "c": "passed"}
        three.call("report", "latest", exit=3)
        three.call("run", "--resume", "latest")

    def test_a_repeated_shard_is_named(self, three):
        output = three.call("merge", "shards", "shards/2", exit=3)
        assert "INCOMPLETE: shard 2/3 is repeated" in output
        assert three.report()["toolchains"]["gcc"]["checks"] == {"PASS": 3}
        assert "repeated" in (three.latest / "junit.xml").read_text()
        three.call("report", "latest", exit=3)

    @pytest.mark.parametrize(
        "flags, difference",
        [
            (["--cflags=-O2"], "flags (-O2, not none)"),
            (["--label", "commit=other"], "the label commit (other, not none)"),
            (["--toolchain", "gcc=clang:g++:gfortran"], "compiler gcc ("),
            (["--retries", 0], "its settings"),
            (["--strict"], "--strict or --fail-on"),
            (["gdb.t/b.exp", "gdb.t/c.exp"], "the jobs of the whole run"),
            (["--xfail", "xfail.json"], "the expectations (test "),
            (["--timings", "timings.json"], "how it split the jobs"),
            (["--gdb", "./wrapped-gdb"], "debugger build"),
            (["--testsuite", "edited"], "test files"),
        ],
    )
    def test_a_foreign_shard_is_named_with_the_difference(self, three, tmp_path, flags, difference):
        three.xfail({"file": "gdb.t/none.exp"})
        timings(three.root / "timings.json", a=1, b=2, c=3)
        script(three.root / "wrapped-gdb", 'exec gdb "$@"')
        shutil.copytree(three.suite, three.root / "edited", dirs_exist_ok=True)
        (three.root / "edited/gdb.t/c.exp").write_text("pass other\n")
        usual = {"DEJAROC_TESTSUITE": str(three.suite), "DEJAROC_TOOLCHAIN": "gcc"}
        three.call("run", "--shard=1/3", f"--out={tmp_path}", "--deadline=0.001", *flags, exit=3, env=usual)
        report = three.json("merge", tmp_path, "shards/2", "shards/3", exit=3)
        assert report["reasons"][0] == "1 job not run: shard 1/3 is missing"
        assert report["reasons"][1].startswith(
            f"shard 1/3 in {tmp_path} is foreign: it differs in {difference}"
        )

    def test_a_suite_at_another_path_is_not_foreign(self, three, tmp_path):
        shutil.copytree(three.suite, tmp_path / "moved")
        shard(three, "1/3", "--testsuite", tmp_path / "moved", "-j", 3, out=tmp_path / "1")
        three.call("merge", tmp_path / "1", "shards/2", "shards/3")

    def test_what_is_no_shard_never_gives_a_pass(self, three, tmp_path):
        three.run("gdb.t/a.exp", "--out", tmp_path / "whole")
        assert "is foreign: it is a whole run" in three.call("merge", "shards", tmp_path / "whole", exit=3)
        assert "there is no shard to merge" in three.call("merge", tmp_path / "whole", exit=2)
        assert "absent does not exist" in three.call("merge", "shards", "absent", exit=3)
        assert "tmp holds no run directory" in three.call("merge", "tmp", exit=2)
        shutil.copytree(three.root / "shards/1", tmp_path / "cut")
        (tmp_path / "cut/run.json").write_text('{"format": 1, "id"')
        output = three.call("merge", tmp_path / "cut", "shards/2", "shards/3", exit=3)
        assert "shard 1/3 is missing" in output and "cut/run.json" in output

    def test_links_in_a_downloaded_shard_are_not_followed(self, three, tmp_path):
        shutil.copytree(three.root / "shards/1", tmp_path / "1")
        (tmp_path / "private").write_text("not for the report\n")
        log = tmp_path / "1/gcc/unix/gdb.t/a/1/gdb.log"
        log.unlink()
        log.symlink_to(tmp_path / "private")
        three.call("merge", tmp_path / "1", "shards/2", "shards/3")
        assert "not for the report" not in (three.latest / "gcc/gdb.log").read_text()


def test_histories_of_the_machines_do_not_move_a_job(passing):
    ws = passing
    ws.run()
    stored = (ws.root / ".dejaroc/db.sqlite").read_bytes()
    shard(ws, "1/2", "--history", timings(ws.root / "one.json", a=100, b=1, c=1, d=1))
    shard(ws, "2/2", "--history", timings(ws.root / "two.json", a=1, b=1, c=1, d=100), "--db", "none.sqlite")
    assert (ws.root / ".dejaroc/db.sqlite").read_bytes() == stored
    assert not (ws.root / "none.sqlite").exists()
    assert [len(files_of(ws, f"shards/{index}")) for index in (1, 2)] == [2, 2]
    ws.call("merge", "shards")


def test_shared_timings_balance_and_no_shard_changes_them(passing):
    ws = passing
    file = timings(ws.root / "timings.json", a=1, b=1, c=10, d=1)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes() + b"\r\n")
    for index in (1, 2):
        shard(ws, f"{index}/2", "--timings", file, "--history", "timings.json")
    assert files_of(ws, "shards/1") == ["gdb.t/c.exp"]
    ws.call("merge", "shards")
    assert "There is no timings file cold.json" in shard(ws, "4/4", "--timings", "cold.json")
    file.write_text("[]")
    assert "timings.json" in shard(ws, "3/4", "--timings", file, exit=2)


def test_eight_shards_of_real_timings_come_within_a_tenth_of_the_best(ws):
    file = ROOT / "bench/dwarf2-timings.json"
    seconds = {
        (job["file"], job["toolchain"]): job["seconds"] for job in json.loads(file.read_text())["jobs"]
    }
    for name, _ in seconds:
        ws.add(name.removesuffix(".exp"), "")
    shard(ws, "1/8", "--timings", file, "--deadline", 0.001, toolchain="gcc,llvm", exit=3)
    split = record(ws, "shards/1")["shard"]["split"]
    keys = [[(job["key"]["file"], job["key"]["toolchain"]) for job in jobs] for jobs in split]
    assert sorted(key for part in keys for key in part) == sorted(seconds)
    assert max(sum(map(seconds.get, part)) for part in keys) <= 1.1 * sum(seconds.values()) / 8


def test_empty_shards_pass_alone_and_are_still_needed(ws):
    ws.add("skips", FILES["skips"])
    ws.add("good", FILES["good"])
    for index in (1, 2, 3):
        shard(ws, f"{index}/3")
    assert files_of(ws, "shards/3") == []
    ws.call("merge", "shards")
    assert "INCOMPLETE: shard 3/3 is missing" in ws.call("merge", "shards/1", "shards/2", exit=3)
    shard(ws, "1/1", "gdb.t/skips.exp", out="alone")
    assert "INCOMPLETE: nothing was tested" in ws.call("merge", "alone", exit=3)


def test_a_killed_shard_is_incomplete_until_it_is_resumed(ws):
    ws.add("slow", ONCE + 'if {$first} { after 60000 }; pass "one"')
    process = ws.start(*ws.run_args("--shard", "1/1", "--out", "shard"))
    wait_for(lambda: list(ws.state.iterdir()))
    process.kill()
    process.wait()
    assert "1 job not run: shard 1/1: the run ended before it" in ws.call(
        "merge", "shard", "--db=other", exit=3
    )
    ws.call("run", "--resume", "shard")
    assert not (ws.root / ".dejaroc/db.sqlite").exists()
    ws.call("merge", "shard")


def test_the_merge_can_bring_the_baseline(ws):
    ws.add("bad", FILES["bad"])
    ws.run("--label", "branch=main", "--retries", 0, exit=1)
    shard(ws, "1/1", "--retries", 0, exit=1)
    output = ws.call("merge", "shards", "--baseline", "branch=main", "--fail-on", "new")
    assert "1 job failed only as in the baseline" in output


def test_each_shard_keeps_its_gpus_and_one_without_is_named(ws):
    for name in "ab":
        ws.add(f"gdb.rocm/{name}", ON_GPU)
    probe = '[ "$ROCR_VISIBLE_DEVICES" != 7 ]'
    flags = ("gdb.rocm", "--lock-dir", "locks", "--gpu-probe", probe)
    shard(ws, "1/2", *flags, "--gpus", "0")
    shard(ws, "2/2", *flags, "--gpus", "1", out="healthy")
    report = ws.json("merge", "shards/1", "healthy")
    host = report["environment"]["host"]
    assert [(gpu["host"], gpu["id"]) for gpu in report["environment"]["gpus"]] == [(host, "0"), (host, "1")]

    shard(ws, "2/2", *flags, "--gpus", "7", out="sick", exit=3)
    report = ws.json("merge", "shards/1", "sick", exit=3)
    assert report["reasons"] == ["1 job not run: shard 2/2: no healthy GPU"]
    assert [gpu["device"] for gpu in report["sick_gpus"]] == ["7"]

    shard(ws, "2/2", *flags, "--launcher", "env", out="without")
    assert f"shard 2/2 had no GPU on {host} for 1 GPU job" in ws.call("merge", "shards/1", "without", exit=3)


def test_the_gpu_jobs_of_a_missing_shard_are_not_finished_without_a_gpu(ws):
    for name in "ab":
        ws.add(f"gdb.rocm/{name}", 'load_lib rocm.exp; with_rocm_gpu_lock { pass "kernel" }')
    script(ws.root / "bin/nvidia-smi", '[ -e "$HARD_STATE/no-gpu" ] || echo "0, GPU-1, Stand-in, 9.0, 1"')
    ws.env["PATH"] = f"{ws.root}/bin:{ws.env['PATH']}"
    shard(ws, "1/2", "gdb.rocm", "--lock-dir", "locks", "--gpu-probe", "true")
    ws.call("merge", "shards", exit=3)
    (ws.state / "no-gpu").touch()
    assert "there is no GPU here" in ws.call("run", "--resume", "latest", exit=2)
    (ws.state / "no-gpu").unlink()
    ws.call("run", "--resume", "latest")


@pytest.mark.parametrize(
    "flags, complaint",
    [
        (["--shard=0/4"], "--shard takes I/N"),
        (["--shard=1/2", "--reuse"], "--reuse needs the database"),
        (["--shard=1/2", "--slurm=2"], "leave out --shard"),
        (["--timings=t.json"], "--timings needs --shard"),
        (["--slurm-time=5"], "--slurm-time needs --slurm N"),
        (["--slurm=1001"], "at most 1000"),
    ],
)
def test_flags_that_make_no_sense_are_refused(passing, flags, complaint):
    assert complaint in passing.run(*flags, exit=2)
    assert not (passing.root / ".dejaroc").exists()
