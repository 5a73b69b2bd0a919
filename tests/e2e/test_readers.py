"""A command that only reads needs no write access to a database, and leaves no trace beside it."""

import json
import os
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

import pytest
from helpers import BIN, ROOT
from serving import WITH_TOKEN, Server
from sums import write_sum

# Without these, root obeys a file's mode like anyone else.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-fowner,-chown"] if os.geteuid() == 0 else []
READERS = [
    "report latest",
    "report 1.sum",
    "diff latest 1.sum",
    "history a",
    "flaky",
    "xfail list",
    "xfail log",
    "xfail export",
    "xfail prune",
    "xfail accept latest --reason r --dry-run",
    "gc --keep 0 --dry-run",
]


def call(ws, command, database):
    arguments = [*AS_USER, BIN / "dejaroc", *command.split(), "--db", database]
    env = ws.env | WITH_TOKEN
    done = subprocess.run(arguments, cwd=ws.root, env=env, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def protect(directory, mode):
    for path in directory.iterdir():
        path.chmod(0o444)
    directory.chmod(mode)


def fill(ws, database):
    ws.call("xfail", "add", "gdb.t/b.exp", "--reason", "known", "--db", database)
    ws.call("import", write_sum(ws, "1.sum", {"a": ["FAIL: x"]}), "--db", database)


@pytest.mark.parametrize("state", ["idle", "served", "killed", "no-index", "rollback"])
def test_every_reader_answers_as_for_the_owner(ws, state):
    database = ws.root / "their dir?%41/db"
    # While a server has the file open, what is written stays in the log.
    if state in ("served", "killed", "no-index"):
        ws.call("xfail", "add", "gdb.t/c.exp", "--reason", "known", "--db", database)
        server = Server(ws, db=database.relative_to(ws.root))
    fill(ws, database)
    expected = [call(ws, command, database) for command in READERS]
    assert all(code in (0, 1) for code, _ in expected), expected
    if state in ("killed", "no-index"):
        server.process.kill()
        server.process.wait()
    if state == "no-index":
        database.with_name("db-shm").unlink()
    if state == "rollback":
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
    before = contents(database.parent)
    for mode in (0o555, 0o111, 0o777):
        protect(database.parent, mode)
        answers = [call(ws, command, database) for command in READERS]
        database.parent.chmod(0o755)
        assert answers == expected, oct(mode)
        assert contents(database.parent) == before


def test_a_run_is_uploaded_and_reproduced_from_a_read_only_database(ws):
    ws.add("a", 'fail "x"')
    database = ws.root / "theirs/db"
    ws.run("gdb.t", "--retries", 0, "--db", database, exit=1)
    protect(database.parent, 0o777)
    before = contents(database.parent)
    assert "#!/" in call(ws, "repro latest --script -", database)[1]
    shutil.rmtree(ws.latest)
    assert call(ws, f"upload latest {Server(ws).url}", database)[0] == 0
    assert contents(database.parent) == before


def test_a_read_only_database_is_served_while_its_owner_writes(ws):
    database = ws.root / "theirs/db"
    fill(ws, database)
    before = contents(database.parent)
    database.chmod(0o444)
    command = [*AS_USER, BIN / "dejaroc", "serve", "--port", "0", "--db", database]
    ws.started.append(subprocess.Popen(command, env=ws.env, stdout=subprocess.PIPE, text=True))
    url = ws.started[-1].stdout.readline().split()[-1]

    def served_runs():
        with build_opener(ProxyHandler({})).open(f"{url}/api/v1/runs") as answer:
            return len(json.load(answer)["runs"])

    assert served_runs() == 1
    assert contents(database.parent) == before
    database.chmod(0o644)
    ws.call("import", write_sum(ws, "2.sum", {"a": ["PASS: x"]}, 2), "--db", database)
    assert served_runs() == 2


def test_a_writer_without_access_leaves_nothing(ws):
    database = ws.root / "theirs/db"
    fill(ws, database)
    protect(database.parent, 0o777)
    before = contents(database.parent)
    code, said = call(ws, "xfail add gdb.t/z.exp --reason r", database)
    assert code == 2 and "it is read-only here" in said
    assert contents(database.parent) == before


def test_a_run_takes_its_list_from_a_read_only_database(ws):
    ws.add("a", "pass x")
    ws.add("b", "pass x; fail y")
    database = ws.root / "theirs/db"
    fill(ws, database)
    ws.run("gdb.t", "--db", database)
    protect(database.parent, 0o777)
    before = contents(database.parent)
    code, said = call(ws, "run --testsuite suite --toolchain gcc gdb.t --reuse", database)
    assert code == 0 and "it is read-only here" in said and "The verdict stands" in said
    assert contents(database.parent) == before


def test_an_earlier_release_s_database_is_read_and_not_migrated(ws):
    database = ws.root / "old/db.sqlite"
    with tarfile.open(ROOT / "tests/stored/181d860/files.tar.xz") as files:
        database.parent.mkdir()
        database.write_bytes(files.extractfile("db.sqlite").read())
    before = contents(database.parent)
    as_owner = call(ws, "report latest", database)
    assert as_owner[0] != 2, as_owner
    protect(database.parent, 0o555)
    assert call(ws, "report latest", database) == as_owner
    assert contents(database.parent) == before


def test_readers_beside_writers_that_come_and_go(ws):
    database = ws.root / "db"
    fill(ws, database)
    for day in range(2, 14):
        writer = ws.start("import", write_sum(ws, f"{day}.sum", {"a": ["PASS: x"]}, day), "--db", database)
        while writer.poll() is None:
            assert ws.json("history", "a", "--db", database)["configurations"][0]["runs"] in (day - 1, day)
        assert writer.returncode == 0
