"""Clients with no token cannot use up the server, and a large run's pages need only a part of it."""

import gzip
import http.client
import socket
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from helpers import wait_for
from serving import TOKEN, Document, Server, bearer
from sums import write_sum

PUT = b"PUT /api/v1/runs/x HTTP/1.1\r\nHost: localhost\r\n"
AUTHORIZED = f"Authorization: Bearer {TOKEN}\r\n".encode()
EMPTY_RUN = Document({"format": 1, "id": "empty"}, [])


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def send(server, data):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
            connection.sendall(data)
            return connection

        yield send


def status_of(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status


def megabytes(server, field):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split(field)[1].split()[1]) / 1024


def import_large_run(ws, day, failing):
    files = {f"f{n}": ["FAIL: one" if n in failing else "PASS: one"] for n in range(1600)}
    ws.call("import", write_sum(ws, f"{day}.sum", files, day), "--db", "server.sqlite")


def sql(ws, statement):
    with closing(sqlite3.connect(ws.root / "server.sqlite")) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize(
    "stalled",
    [b"", b"GET / HTTP/1.1\r\nX: a", PUT + b"Content-Length: 99\r\n\r\na"],
    ids=["idle", "half a header", "half an upload"],
)
def test_more_stalled_clients_than_places_keep_nobody_out(ws, connect, stalled):
    server = Server(ws)
    packed = EMPTY_RUN.packed()
    head = PUT.replace(b"/x ", b"/empty ") + AUTHORIZED + b"Expect: 100-continue\r\n"
    upload = connect(server, head + b"Content-Length: %d\r\n\r\n" % len(packed))
    assert upload.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    for _ in range(600):
        connect(server, stalled)
    assert server.api("health")["status"] == "ok"
    assert len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < 550
    upload.sendall(packed)
    assert status_of(upload) == 201
    assert server.run_ids() == ["empty"]
    server.process.terminate()
    assert server.process.wait(60) == 0


def test_the_places_of_uploads_are_counted_and_come_back(ws, connect):
    server = Server(ws)
    head = PUT + AUTHORIZED + b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n"
    held = [connect(server, head) for _ in range(24)]
    assert all(connection.recv(100).startswith(b"HTTP/1.1 100") for connection in held)
    assert server.put("empty", EMPTY_RUN.packed()).status == 503
    assert server.run_ids() == []
    held[0].close()
    wait_for(lambda: server.put("empty", EMPTY_RUN.packed()).status == 201)


@pytest.mark.parametrize(
    ("start", "filler", "status"),
    [
        (b"GET /", b"a", 414),
        (b"GET / HTTP/1.1\r\nX: ", b"a", 431),
        (b"GET / HTTP/1.1\r\n", b"X: a\r\n", 431),
        (PUT + b"Content-Length: 40000000\r\n\r\n", b"a", 401),
        (PUT + b"Transfer-Encoding: chunked\r\n\r\n", b"1", 401),
        (b"POST / HTTP/1.1\r\nContent-Length: 40000000\r\n\r\n", b"a", 405),
        (b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 40000000\r\n\r\n", b"a", 200),
        (b"\x16\x03\x01\r\n\r\n", b"a", 400),
    ],
)
def test_what_goes_on_and_on_is_answered_and_not_kept(ws, connect, start, filler, status):
    server = Server(ws)
    assert server.request("/").status == 200
    before = megabytes(server, "VmHWM")
    assert status_of(connect(server, start + filler * (40_000_000 // len(filler)))) == status
    assert megabytes(server, "VmHWM") < before + 20


def test_an_upload_may_come_in_chunks_and_needs_some_length(ws, connect):
    server = Server(ws)
    packed = EMPTY_RUN.packed()
    assert server.put("empty", iter([packed[:5], packed[5:]])).status == 201
    assert server.put("empty", iter([b"a" * 2**20] * 70)).status == 413
    assert status_of(connect(server, PUT + AUTHORIZED + b"\r\n")) == 411


def test_requests_as_browsers_send_them(ws):
    server = Server(ws)
    assert server.request("/api/v1/search?q=a+[b]|%2B%ff?100%").json["q"] == "a [b]|+\uf7ff?100%"
    plain = server.request("/api/v1/runs")
    packed = server.request("/api/v1/runs", headers={"Accept-Encoding": "br, gzip"})
    assert (packed.headers["Content-Encoding"], gzip.decompress(packed.body)) == ("gzip", plain.body)
    head = server.request("/api/v1/runs", "HEAD")
    assert (head.status, head.headers["Content-Length"]) == (200, str(len(plain.body)))


def test_replies_that_nobody_reads_are_dropped(ws, connect):
    server = Server(ws)
    job = {"file": "gdb.t/a.exp", "toolchain": "gcc", "board": "unix"}
    name = "gcc/unix/gdb.t/a/1/gdb.log"
    lines = [{"attempt": {"job": job, "failures": [{"check": "a"}]}}, {"log": name, "text": "a" * 10**7}]
    server.store(Document({"format": 1, "id": "long", "plan": [{"key": job}]}, lines))
    path = f"/runs/long/log?name={name}"
    readers = []
    for token in [AUTHORIZED] + [b""] * 9:
        connection = connect(server, f"GET {path} HTTP/1.1\r\nHost: localhost\r\n".encode() + token + b"\r\n")
        readers.append(http.client.HTTPResponse(connection))
        readers[-1].begin()
    whole = []
    for number, reader in enumerate(readers):
        with suppress(http.client.IncompleteRead, ConnectionError):
            reader.read()
            whole.append(number)
    assert (whole[0], whole[-1], len(whole)) == (0, 9, 7)
    assert len(server.request(path, headers=bearer()).body) == 10**7


def test_a_large_runs_views_are_the_same_with_its_summary_or_with_another_builds(ws):
    import_large_run(ws, 1, {3, 5})
    import_large_run(ws, 2, {5, 1599})
    server = Server(ws)

    def views():
        return [server.api("runs/latest"), server.api("runs/latest/jobs", status="failed")]

    kept = sql(ws, "SELECT * FROM summaries")
    run, jobs = views()
    assert len(kept) == 2
    new = {job["file"]: job["new"] for problem in run["problems"] for job in problem["jobs"]}
    assert new == {"gdb.t/f5.exp": False, "gdb.t/f1599.exp": True}
    assert (run["files"]["planned"], run["previous"]["verdict"]) == (1600, "fail")
    reported = ws.json("report", "--db", "server.sqlite", exit=1)
    assert run["toolchains"] == reported["toolchains"]
    failed = [job for job in reported["jobs"] if job["status"] == "failed"]
    assert [
        job | {"headline": shown["headline"]} for job, shown in zip(failed, jobs["jobs"], strict=True)
    ] == jobs["jobs"]
    sql(ws, "UPDATE summaries SET program = 'another', data = 'not to be read'")
    assert views() == [run, jobs]
    assert sql(ws, "SELECT * FROM summaries") == kept


@pytest.mark.parametrize("problems", [3, 150])
def test_a_new_failure_comes_first_however_many_old_ones_there_are(ws, problems):
    def name(n):
        return "".join(chr(ord("g") + int(digit)) for digit in str(n % problems))

    files = {f"f{n}": [f"FAIL: {name(n)}", "PASS: last"] for n in range(900)}
    ws.call("import", write_sum(ws, "1.sum", files, 1), "--db", "server.sqlite")
    files["f899"][1] = "FAIL: last"
    ws.call("import", write_sum(ws, "2.sum", files, 2), "--db", "server.sqlite")
    run = Server(ws).api("runs/latest")
    jobs = [job for problem in run["problems"] for job in problem["jobs"]]
    assert (jobs[0]["file"], [job["new"] for job in jobs].count(True)) == ("gdb.t/f899.exp", 1)
    assert jobs[0]["new"] and len(jobs) == min(12 * problems, 250)
    assert (len(run["problems"]), run["more_problems"]) == (min(problems, 100), max(problems - 100, 0))
    assert {len(one["jobs"]) + one["more_jobs"] for one in run["problems"]} == {900 // problems}


def test_a_summary_goes_with_the_run_that_is_replaced(ws):
    import_large_run(ws, 1, {3})
    server = Server(ws)
    assert server.api("runs/latest")["verdict"] == "fail"
    ws.call("xfail", "add", "gdb.t/f3.exp", "--reason", "known", "--db", "server.sqlite")
    ws.call("import", "1.sum", "--replace", "--db", "server.sqlite")
    assert server.api("runs/latest")["verdict"] == "pass"
    assert server.api("runs/latest/jobs", status="expected")["jobs"][0]["status"] == "expected"
    assert sql(ws, "SELECT count(*) FROM summaries") == [(1,)]
