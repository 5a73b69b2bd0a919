"""A `dejaroc serve` on loopback, and the documents that it takes."""

import http.client
import json
import re
import subprocess
from dataclasses import dataclass
from urllib.parse import urlencode

TOKEN = "upload-token"
WITH_TOKEN = {"DEJAROC_TOKEN": TOKEN}


def bearer(token=TOKEN):
    return {"Authorization": f"Bearer {token}"}


def pack(text):
    command = ["zstd", "-q", f"--stream-size={len(text)}"]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


class Document:
    """A run as it is uploaded, to be changed by a test."""

    def __init__(self, header, lines):
        self.header = header
        self.lines = lines

    @classmethod
    def of(cls, directory):
        attempts = (directory / "attempts.jsonl").read_bytes().splitlines()
        return cls(
            json.loads((directory / "run.json").read_text()), [{"attempt": json.loads(a)} for a in attempts]
        )

    def changed(self, **fields):
        return Document(self.header | fields, json.loads(json.dumps(self.lines)))

    @property
    def id(self):
        return self.header["id"]

    def packed(self):
        return pack("".join(json.dumps(line) + "\n" for line in [self.header, *self.lines]).encode())


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, ws, *args, db="server.sqlite", port=0, env=WITH_TOKEN):
        self.log = ws.root / f"{db}.log"
        with open(self.log, "a") as log:
            self.process = ws.start("serve", "--db", db, "--port", port, *args, env=env, stderr=log)
        self.greeting = self.process.stdout.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.greeting)
        assert found, self.greeting + self.log.read_text()
        self.url, self.port = found[0], int(found[1])

    def request(self, path, method="GET", body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(self, path, **parameters):
        answer = self.request(f"/api/v1/{path}" + (f"?{urlencode(parameters)}" if parameters else ""))
        assert answer.status == 200, answer.text
        return answer.json

    def put(self, run, body, headers=None):
        return self.request(f"/api/v1/runs/{run}", "PUT", body, bearer() if headers is None else headers)

    def store(self, document):
        answer = self.put(document.id, document.packed())
        assert answer.status == 201, answer.text

    def run_ids(self):
        return [run["run"] for run in self.api("runs", limit=1000)["runs"]]
