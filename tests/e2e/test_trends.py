"""What the server makes of many runs. They are two real ones, uploaded under other ids, times and labels."""

import time

import pytest
from helpers import Workspace
from serving import Document, Server

pytestmark = pytest.mark.xdist_group("trends")

DAY = 86400


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A run by the files that fail in it."""
    ws = Workspace(tmp_path_factory.mktemp("real"))
    for name in "ab":
        ws.add(name, f"pass steady\nif [regexp {name} $env(BROKEN)] {{fail {name}}} else {{pass {name}}}")
    documents = {}
    for broken in ("-", "a", "b", "ab"):
        ws.run("gdb.t", "--retries", 0, env={"BROKEN": broken}, exit=None)
        documents[broken] = Document.of(ws.latest)
    return documents


@pytest.fixture
def server(ws):
    return Server(ws)


@pytest.fixture
def store(server, real):
    def store(run, broken, days_ago, origin="run", **labels):
        labels = {"branch": "main", "commit": f"commit-{run}"} | labels
        document = real[broken].changed(
            id=run, started=time.time() - days_ago * DAY, labels=labels, origin=origin
        )
        server.store(document)

    return store


def test_the_overview_says_since_when_and_what_broke_last(server, store):
    # Not in the order in which they ran.
    for run, broken, days_ago in [
        ("r5", "b", 0),
        ("r1", "-", 4),
        ("r2", "-", 3),
        ("r3", "a", 2),
        ("r4", "b", 1),
    ]:
        store(run, broken, days_ago)
    (track,) = server.api("overview")["configurations"]
    assert (track["verdict"], track["since"]["run"], track["runs_since"]) == ("fail", "r3", 3)
    assert (track["last_break"]["run"], track["last_break"]["files"]) == ("r4", [{"file": "gdb.t/b.exp"}])
    assert [point["failed"] for point in track["trend"]] == [1, 1, 1, 0, 0]
    assert not track["overdue"]


def test_a_nightly_that_stops_is_overdue_but_a_weekly_is_not(server, store):
    for n in range(3):
        store(f"nightly-{n}", "-", 2 + n)
        store(f"weekly-{n}", "-", 2 + 7 * n, branch="stable")
    store("once", "-", 9, branch="try")
    overdue = {track["branch"]: track["overdue"] for track in server.api("overview")["configurations"]}
    assert overdue == {"main": True, "stable": False, "try": False}
    assert "No run for 2 days; the usual gap is 24 hours" in server.request("/").text


def test_pull_requests_and_repros_stay_out_of_trends_by_default(server, store):
    store("nightly", "-", 1)
    store("request", "a", 0.5, pull_request="7")
    store("again", "a", 0, origin="repro")
    (track,) = server.api("overview")["configurations"]
    assert (track["verdict"], len(track["trend"])) == ("pass", 1)
    assert len(server.api("overview", include="all")["configurations"][0]["trend"]) == 3
    assert server.api("runs/latest")["run"] == "nightly"
    assert server.api("runs/again")["previous"]["run"] == "nightly"


def test_new_failures_come_first_with_what_changed(server, store):
    store("r1", "a", 2)
    store("elsewhere", "ab", 1.5, branch="stable")
    store("r2", "ab", 1)
    run = server.api("runs/r2")
    assert [(p["signature"], p["new"]) for p in run["problems"]] == [("wrong: b", True), ("wrong: a", False)]
    assert run["previous"]["changes"] == [
        {"what": "label commit", "before": "commit-r1", "after": "commit-r2"}
    ]
    assert server.api("runs/r1")["problems"][0]["new"] is None
    store("topic", "b", 0, branch="topic", pull_request="7")
    assert server.api("runs/topic")["previous"]["run"] == "r2"


def test_a_test_shows_where_it_began_to_fail(server, store):
    for n, broken in enumerate(["-", "-", "a", "a"]):
        store(f"r{n}", broken, 4 - n)
    (row,) = server.api("test", file="a")["configurations"]
    assert [result["status"] for result in row["results"]] == ["failed", "failed", "passed", "passed"]
    assert (row["streak"]["last_good"]["run"], row["streak"]["first_bad"]["run"]) == ("r1", "r2")
    assert row["streak"]["changes"][0]["after"] == "commit-r2"
    assert server.api("test", file="a", check="steady")["configurations"][0]["streak"] is None
    assert server.api("test", file="a", check="a")["configurations"][0]["streak"]["runs"] == 2


def test_any_two_runs_compare(server, store):
    store("r1", "a", 2)
    store("r2", "b", 1)
    comparison = server.api("compare")
    assert [(d["change"], d["check"]) for d in comparison["differences"]] == [("broken", "b"), ("fixed", "a")]
    backwards = server.api("compare", before="r2", after="r1", change="broken")
    assert [d["check"] for d in backwards["differences"]] == ["a"]


def test_paging_gives_every_run_once(server, store):
    for n in range(7):
        store(f"r{n}", "-", n)
    seen, query = [], "?limit=3&branch=main"
    for _ in range(3):
        page = server.api(f"runs{query}")
        seen += [run["run"] for run in page["runs"]]
        query = page["paging"]["next"]
    assert (seen, query) == ([f"r{n}" for n in range(7)], None)
    assert server.api("runs", offset=99)["runs"] == []


def test_the_timeline_has_a_lane_for_each_worker_and_gpu(server, real):
    document = real["a"].changed()
    for worker, line in enumerate(document.lines):
        start = document.header["started"]
        line["attempt"] |= {
            "worker": 9 + worker,
            "gpus": ["1"],
            "started": start,
            "waited": 5 * worker,
            "seconds": 5,
        }
    server.store(document)
    lanes = server.api("runs/latest")["timeline"]["lanes"]
    assert {lane["name"]: [(s["start"], s["seconds"]) for s in lane["spans"]] for lane in lanes} == {
        "worker 9": [(0, 5)],
        "worker 10": [(0, 10)],
        "GPU 1": [(0, 5), (5, 5)],
    }
    assert [lane["name"] for lane in lanes] == ["worker 9", "worker 10", "GPU 1"]


def test_an_empty_database_says_how_to_fill_it(server):
    assert f"dejaroc run --upload {server.url}" in server.request("/").text
    for page in ("runs", "flaky", "expectations", "compare", "search", "search?q=x"):
        assert server.request(f"/{page}").status == 200
        assert server.api(page)["format"] == 1


def test_bad_requests_get_their_cause(server, store):
    store("first-a", "a", 1)
    store("first-b", "a", 0)
    for path, status, cause in [
        ("nothing", 404, "there is nothing at"),
        ("runs/none", 404, "there is no run"),
        ("runs/first", 400, "fits several runs"),
        ("runs/branch=none", 404, "no run of the branch none"),
        ("runs?limit=0", 400, "from 1 to 1000"),
        ("runs?offset=-1", 400, "whole number"),
        ("runs?offset=99999999999999999999999", 400, "whole number"),
        ("overview?include=some", 400, "can only be"),
        ("runs/latest/jobs?status=red", 400, "must be one of"),
        ("runs/latest/job?toolchain=gcc", 400, "is missing"),
        ("runs/latest/job?file=%ff%00&toolchain=gcc", 404, "has no job"),
        ("runs/latest/job?file=gdb.t/a.exp&toolchain=gcc&failure=1", 404, "has no failure 1"),
        ("runs/latest/document?configurations=7", 400, "malformed"),
        ("test?file=none", 404, "no stored run has the file"),
        ("test?file=a&check=none", 404, "has the check"),
        ("compare?after_toolchain=none", 404, "has no toolchain"),
    ]:
        for prefix in ("/", "/api/v1/"):
            answer = server.request(prefix + path)
            assert (answer.status, cause in answer.text) == (status, True), prefix + path
    assert server.request("/api/v1/runs", "POST").json["status"] == 405
    assert "too long" in server.request("/" + "x" * 9000).text


def test_behind_a_proxy_links_and_commands_use_the_public_url(ws, server, store):
    store("r1", "a", 0)
    public = {"Host": "ci.example.com"}
    assert "--public-url" in server.request("/", headers=public).text
    proxied = Server(ws, "--public-url", "https://ci.example.com/gdb/")
    page = proxied.request("/runs/r1/job?file=gdb.t/a.exp&toolchain=gcc", headers=public).text
    assert "dejaroc repro https://ci.example.com/gdb/runs/r1 gdb.t/a.exp" in page
    assert page.count('href="/') == page.count('href="/gdb/') > 5
