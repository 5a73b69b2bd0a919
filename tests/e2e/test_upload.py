"""Uploads, downloads, tokens and limits, against a real server."""

import base64
import http.server
import signal
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import Workspace, wait_for
from serving import TOKEN, WITH_TOKEN, Document, Server, bearer, pack

pytestmark = pytest.mark.xdist_group("upload")


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """The directory of a real run with one failing job."""
    ws = Workspace(tmp_path_factory.mktemp("failing"))
    ws.add("good", 'pass "one"')
    ws.add("bad", 'pass "one"\nverbose -log "only in the log"\nfail "two"')
    ws.run("gdb.t", "--label", "branch=main", exit=1)
    return ws.latest


@pytest.fixture
def server(ws):
    return Server(ws)


@pytest.fixture
def stand_in():
    """A server that gives the answers that a test lists, and notes what it was sent."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.tokens.append(self.headers.get("Authorization"))
            status, headers, body = self.server.answers.pop(0)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_PUT

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.tokens, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_an_upload_has_the_logs_and_is_safe_to_repeat(ws, server, failing):
    first = ws.json("upload", failing, server.url, env=WITH_TOKEN)
    assert (first["outcome"], first["verdict"]) == ("stored", "fail")
    again = ws.call("upload", failing, server.url + "/", env=WITH_TOKEN)
    assert again == f"Already uploaded: {server.url}/runs/{failing.name}\n"
    assert server.run_ids() == [failing.name]
    assert "only in the log" in server.request("/runs/latest/log?name=gcc/unix/gdb.t/bad/1/gdb.log").text
    assert ws.json("report", first["url"], exit=1) == ws.json("report", failing, exit=1)


def test_a_run_that_is_only_in_a_database_is_uploaded_with_its_logs(ws, server, failing):
    ws.call("upload", failing, server.url, env=WITH_TOKEN)
    second = Server(ws, db="second.sqlite")
    ws.call("upload", "latest", second.url, "--db", "server.sqlite", env=WITH_TOKEN)
    assert "only in the log" in second.request("/runs/latest/log?name=gcc/unix/gdb.t/bad/1/gdb.log").text


def test_run_uploads_and_a_failed_upload_changes_no_verdict(ws, server, closed_port):
    ws.add("good", 'pass "one"')
    (ws.root / "token").write_bytes(b"\xef\xbb\xbf" + TOKEN.encode() + b"\r\n")
    output = ws.run("gdb.t", "--upload", server.url, "--token-file", "token")
    verdict, receipt = output.splitlines()[-2:]
    assert verdict.startswith("PASS") and receipt == f"Uploaded: {server.url}/runs/{ws.latest.name}"
    for url, env, cause in [
        (closed_port, WITH_TOKEN, "cannot connect"),
        (server.url, {"DEJAROC_TOKEN": "other"}, "the token is wrong"),
        (server.url, {}, "set DEJAROC_TOKEN"),
        ("dashboard", WITH_TOKEN, "is not a URL"),
    ]:
        output = ws.run("gdb.t", "--upload", url, "--upload-retries", 0, env=env)
        assert "dejaroc: warning: " in output and cause in output
    assert len(server.run_ids()) == 1


def test_an_upload_that_gets_no_answer_ends_by_the_deadline(ws):
    ws.add("good", 'pass "one"')
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        started = time.monotonic()
        output = ws.run("gdb.t", "--upload", url, "--deadline", 5, env=WITH_TOKEN, exit=None)
    assert "no answer came" in output
    # Without the deadline it would wait for minutes.
    assert time.monotonic() - started < 60


def test_a_resumed_run_extends_its_first_part_which_then_destroys_nothing(ws, server):
    ws.add("a-bad", 'verbose -log "first part"\nfail "one"')
    ws.add("b-good", 'pass "one"')
    ws.add("c-good", 'pass "one"')
    upload = ("--upload", server.url)
    ws.run("gdb.t", "-j", 1, "--retries", 0, "--fail-fast", *upload, env=WITH_TOKEN, exit=1)
    first_part = Document.of(ws.latest)
    assert server.api("runs/latest/jobs", status="not-run")["jobs"]
    ws.call("run", "--resume", "latest", *upload, env=WITH_TOKEN, exit=1)
    assert server.put(first_part.id, first_part.packed()).json["outcome"] == "unchanged"
    assert server.api("runs/latest")["toolchains"]["gcc"]["jobs"] == {"failed": 1, "passed": 2}
    assert "first part" in server.request("/runs/latest/log?name=gcc/unix/gdb.t/a-bad/1/gdb.log").text


def test_a_run_may_grow_in_any_order(server, failing):
    whole = Document.of(failing)
    server.store(Document(whole.header, whole.lines[-1:]))
    assert server.put(whole.id, Document(whole.header, whole.lines[:-1]).packed()).status == 409
    assert server.put(whole.id, whole.packed()).json["outcome"] == "extended"


def test_another_run_under_a_stored_id_is_refused(server, failing):
    document = Document.of(failing)
    server.store(document)
    excused = document.changed(expectations=[{"entries": [{"file": "gdb.t/bad.exp"}]}])
    rewritten = document.changed()
    for line in rewritten.lines:
        line["attempt"].pop("failures", None)
    for other in (excused, rewritten):
        assert server.put(document.id, other.packed()).status == 409
    assert server.api("runs/latest")["verdict"] == "fail"


def test_the_server_judges_for_itself_and_changes_no_list(ws, server, failing):
    document = Document.of(failing)
    assert server.put(document.id, document.changed(verdict="pass").packed()).json["verdict"] == "fail"
    lists = [{"name": "default", "entries": [{"file": "gdb.t/bad.exp"}]}]
    assert (
        server.put("other", document.changed(id="other", expectations=lists).packed()).json["verdict"]
        == "pass"
    )
    assert "gdb.t/bad.exp" not in ws.call("xfail", "list", "--db", "server.sqlite", exit=None)


def test_an_acknowledged_upload_survives_a_kill(ws, server, failing):
    server.store(Document.of(failing))
    server.process.kill()
    server.process.wait()
    assert Server(ws).run_ids() == [failing.name]


def test_a_backup_of_a_running_server_can_be_served(ws, server, failing):
    server.store(Document.of(failing))
    with closing(sqlite3.connect(ws.root / "server.sqlite")) as database:
        database.execute("VACUUM INTO ?", [str(ws.root / "backup.sqlite")])
    assert Server(ws, db="backup.sqlite").api("runs/latest") == server.api("runs/latest")


def test_shards_are_uploaded_only_once_merged(ws, server):
    ws.add("a", 'pass "one"')
    ws.add("b", 'pass "one"')
    env = WITH_TOKEN | {"DEJAROC_UPLOAD": server.url}
    for shard in (1, 2):
        ws.run("gdb.t", "--shard", f"{shard}/2", "--out", f"shards/{shard}", env=env)
    assert server.run_ids() == []
    ws.call("merge", "shards", env=env)
    assert [run["jobs"] for run in server.api("runs")["runs"]] == [2]


def test_eight_uploaders_at_once_lose_nothing(server, failing):
    documents = {f"run-{n}": Document.of(failing).changed(id=f"run-{n}").packed() for n in range(16)}
    with ThreadPoolExecutor(8) as pool:
        statuses = list(
            pool.map(lambda run: server.put(run, documents[run]).status, sorted([*documents] * 2))
        )
    assert sorted(statuses) == [200] * 16 + [201] * 16
    assert sorted(server.run_ids()) == sorted(documents)


def test_bad_uploads_get_their_cause_and_store_nothing(server, failing):
    good = Document.of(failing).changed(id="x")
    stray = good.changed()
    stray.lines[0]["attempt"]["job"]["file"] = "other.exp"
    slow = good.changed()
    slow.lines[0]["attempt"]["seconds"] = 1e300
    # Only the start of a frame, which says that it holds 300 MB.
    huge = b"\x28\xb5\x2f\xfd\xa0" + (300 << 20).to_bytes(4, "little")
    for body, cause in [
        (b"", "not a zstd frame"),
        (b'{"id": "x"}', "not a zstd frame"),
        (good.packed()[:-9], "damaged"),
        (huge, "limit of 256 MB"),
        (pack(b"\n" * 600_000), "limit of 500000 lines"),
        (pack(b"[" * 1000), "nested"),
        (pack(b"text"), "line 1 of the upload is not valid JSON"),
        (good.changed(format=2).packed(), "use a newer dejaroc"),
        (good.changed(id="y").packed(), "holds run y"),
        (good.changed(id="../x").packed(), "no usable run id"),
        (good.changed(plan=7).packed(), "malformed"),
        (good.changed(plan=good.header["plan"] * 2).packed(), "twice"),
        (good.changed(started=time.time() + 7 * 86400).packed(), "clock"),
        (good.changed(shard={"split": [[], []]}).packed(), "merge the shards"),
        (good.changed(expectations=[{"entries": [{"file": "a", "pattern": "("}]}]).packed(), "regular"),
        (Document(good.header, [{"note": 1}]).packed(), "line 2 of the upload is malformed"),
        (stray.packed(), "not in its plan"),
        (slow.packed(), "a time that cannot be"),
    ]:
        answer = server.put("x", body)
        assert (answer.status, cause in answer.json["error"]) == (400, True), answer.text
    too_large = server.put("x", b"", bearer() | {"Content-Length": str(65 << 20)})
    assert (too_large.status, too_large.json["error"]) == (413, "an upload may have 64 MB at most")
    assert server.put("x", b"", bearer() | {"Content-Type": "multipart/form-data; boundary=b"}).status == 415
    assert server.run_ids() == []


def test_names_in_an_upload_are_never_paths(ws, server, failing):
    document = Document.of(failing)
    private = ws.root / "private.txt"
    private.write_text("not for the web")
    document.lines += [{"log": name, "text": "written"} for name in ("../made.txt", str(private))]
    for line in document.lines[:-2]:
        line["attempt"]["evidence"] = [str(private), "../../../../../private.txt"]
    server.store(document)
    assert private.read_text() == "not for the web"
    assert not list(ws.root.parent.rglob("made.txt"))
    assert server.request(f"/runs/latest/log?name={private}").status == 404
    assert "not for the web" not in server.request("/runs/latest/job?file=gdb.t/bad.exp&toolchain=gcc").text


def test_uploads_need_the_token(ws, server, failing):
    body = Document.of(failing).packed()
    for headers in ({}, bearer(""), bearer(TOKEN[:-1]), bearer(TOKEN + "x"), basic(TOKEN)):
        assert server.put(failing.name, body, headers).status == 401
    # The cause must reach a client that is still sending.
    assert server.put(failing.name, bytes(8 << 20), bearer("other")).json["error"] == "the token is wrong"
    without = Server(ws, env={})
    assert without.put(failing.name, body, bearer("")).status == 403
    assert server.run_ids() == []
    assert TOKEN not in server.log.read_text()


def basic(password):
    return {"Authorization": "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()}


def test_reading_can_need_a_token(ws, failing):
    (ws.root / "read").write_text("read-token\n")
    server = Server(ws, "--read-token-file", "read")
    server.store(Document.of(failing))
    for path in (
        "/",
        "/api/v1/runs",
        "/runs/latest/document",
        "/runs/latest/log?name=gcc/unix/gdb.t/bad/1/gdb.log",
    ):
        for headers in ({}, basic(""), basic("other"), {"Authorization": "Basic !"}):
            answer = server.request(path, headers=headers)
            assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, 'Basic realm="dejaroc"')
    for headers in (bearer(), bearer("read-token"), basic("read-token"), basic(TOKEN)):
        assert server.request("/", headers=headers).status == 200
    assert server.api("health")["status"] == "ok"
    assert server.put("x", b"", bearer("read-token")).status == 403
    assert "--private needs a token" in ws.call("serve", "--port", 0, "--private", exit=2)

    url = f"{server.url}/runs/latest"
    assert f"set DEJAROC_SERVER={server.url}" in ws.call("report", url, env=WITH_TOKEN, exit=2)
    ws.call("report", url, env=WITH_TOKEN | {"DEJAROC_SERVER": server.url}, exit=1)


def test_the_token_goes_only_to_the_server_that_the_user_names(ws, server, stand_in, failing):
    stand_in.answers = [(404, {}, b"")]
    ws.call("report", f"{stand_in.url}/runs/x", env=WITH_TOKEN | {"DEJAROC_SERVER": server.url}, exit=2)
    assert stand_in.tokens == [None]
    stand_in.answers = [(307, {"Location": f"{server.url}/api/v1/runs/{failing.name}"}, b"")]
    assert "it redirects to" in ws.call("upload", failing, stand_in.url, env=WITH_TOKEN, exit=2)
    assert server.run_ids() == []


def test_only_passing_faults_are_retried(ws, stand_in, failing):
    stand_in.answers = [(503, {}, b"busy"), (201, {}, b'{"outcome": "stored", "verdict": "fail"}')]
    assert ws.call("upload", failing, stand_in.url, env=WITH_TOKEN).startswith("Uploaded")
    stand_in.answers = [(400, {}, b'{"error": "no \\u001b[31mgood"}')]
    assert r"no \x1b[31mgood (HTTP 400)" in ws.call("upload", failing, stand_in.url, env=WITH_TOKEN, exit=2)
    stand_in.answers = [(200, {}, b"<html>Sign in</html>")]
    assert "not valid JSON" in ws.call("upload", failing, stand_in.url, env=WITH_TOKEN, exit=2)
    assert len(stand_in.tokens) == 4


def test_a_url_is_a_baseline_and_can_be_reproduced(ws, server):
    ws.add("bad", 'pass "one"\nfail "two"')
    upload = ("--upload", server.url, "--label", "branch=release/1")
    ws.run("gdb.t", *upload, env=WITH_TOKEN, exit=1)
    run = ws.latest.name
    ws.run("gdb.t", *upload, "--cflags=-O1", env=WITH_TOKEN, exit=1)
    ws.run("gdb.t", "--baseline", f"{server.url}/runs/branch=release/1", "--fail-on", "new")
    assert ws.report()["baseline"] == run
    page = f"{server.url}/runs/{run}/job?file=gdb.t/bad.exp&toolchain=gcc#list"
    assert "two" in ws.call(
        "repro", page, "gdb.t/bad.exp", "--testsuite", ws.suite, "--db", "new.sqlite", exit=1
    )
    assert "there is no run" in ws.call("report", f"{server.url}/runs/other", exit=2)


def test_a_busy_port_is_refused_and_a_signal_stops_the_server(ws, server):
    assert "Address already in use" in ws.call("serve", "--port", server.port, exit=2)
    server.process.send_signal(signal.SIGTERM)
    wait_for(lambda: server.process.poll() is not None)
    assert server.process.returncode == 0


def test_a_branch_on_the_server_stands_for_each_jobs_newest_other_result(ws, server):
    ws.env |= WITH_TOKEN
    main = ("--upload", server.url, "--label", "branch=main", "--retries", 0)
    ws.add("a", "pass a; fail old")
    ws.add("b", "pass b")
    ws.run(*main, exit=1)
    ws.run("gdb.t/b.exp", *main)
    ws.add("b", "fail b")
    ws.run(*main, exit=1)
    report = ws.json("report", "--baseline", f"{server.url}/runs/branch=main", "--fail-on", "new", exit=1)
    assert [job["fails_run"] for job in report["jobs"]] == [False, True]
    assert server.api("compare", before="branch=main")["regressions"] == 1
    problems = server.api("runs/latest")["problems"]
    assert {problem["jobs"][0]["file"]: problem["new"] for problem in problems} == {
        "gdb.t/a.exp": False,
        "gdb.t/b.exp": True,
    }
