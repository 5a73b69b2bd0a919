import json

import pytest


def configure(ws, text):
    (ws.root / "dejaroc.toml").write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_values_arrive_as_written(ws, start, line_end):
    ws.add("a", "pass a")
    text = rf"""retries = 5
        testsuite = '{ws.suite}'
        [run] # ours
        toolchain = [
          "one=gcc",  # first
          "two=gcc",
        ]
        cflags = "-DISSUE=#12 -O2"
        label = ["text=\"a;b\"", "url=https://x.invalid/a#b", 'path=C:\new', "list=[a, b]", "name=\u00e9", '''long=it's''']
        retries = 0x2
        timeout = 1_000
        "Keep_Build" = true"""
    configure(ws, start + text.replace("\n", line_end))
    ws.call("run")
    run = json.loads((ws.latest / "run.json").read_text())
    assert [job["toolchain"] for job in ws.report()["jobs"]] == ["one", "two"]
    assert run["settings"]["cflags"] == "-DISSUE=#12 -O2"
    assert (run["settings"]["timeout"], run["settings"]["keep_build_products"]) == (1000, True)
    assert run["labels"] == {
        "text": '"a;b"',
        "url": "https://x.invalid/a#b",
        "path": r"C:\new",
        "list": "[a, b]",
        "name": "é",
        "long": "it's",
    }


@pytest.mark.parametrize(
    ("text", "toolchains"),
    [
        ('toolchain = "gcc"\nlist.toolchain = "llvm"', ["llvm"]),
        ('list = { toolchain = "llvm" }', ["llvm"]),
        ('toolchain = "gcc"\n[run]\ntoolchain = "llvm"', ["gcc"]),
        ('toolchain = "a=gcc, b=gcc"', ["a", "b"]),
        ("# nothing", ["gcc", "llvm"]),
    ],
)
def test_the_nearest_key_wins(ws, text, toolchains):
    ws.add("a", "pass a")
    configure(ws, text)
    assert [job["toolchain"] for job in ws.json("list", "--testsuite", ws.suite)["jobs"]] == toolchains


def test_an_empty_list_overrides_the_keys_at_the_top(ws):
    ws.add("a", "pass a")
    configure(ws, 'label = ["a=b"]\n[run]\nlabel = []')
    ws.run()
    assert ws.report()["labels"] == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('cflags = ["-O2", "-g3"]', "3: cflags takes one value, and not a list"),
        ("quiet = [true, false]", "3: quiet takes one value"),
        ("jobs = []", "3: jobs takes one value"),
        ("jobs = 0", '3: jobs: --jobs: "0" is not a number from 1 up'),
        ("jobs = 1.5", "3: jobs: Could not convert: --jobs = 1.5"),
        ('run = { label = "é=é", check-type = 1.10 }', "3: run.check-type: --check-type: 1.10 not in"),
        ("check-type = 2027-01-31 # a date", "3: check-type: --check-type: 2027-01-31 not in"),
        ("timeout = nan", '3: timeout: --timeout: "nan" is not a number'),
        ("label = [\n['a=b']]", "4: label may not hold a table or a list inside a list"),
        (r'cflags = "-O2\u0000 -g"', "3: cflags may not hold a zero byte"),
        ("fail-fast = true\nfail_fast = false", "4: fail_fast is also set at dejaroc.toml:3"),
        ("jobs = 1\njobs = 2", "4: this is not TOML: Error while parsing key-value pair: cannot redefine"),
        ("toolchain = gcc", "3: this is not TOML"),
        ('cflags = "-O2\n', "3: this is not TOML"),
        ("[# run]", "3: this is not TOML"),
        (b'cflags = "\xe9"', "3: this is not TOML: Encountered invalid utf-8"),
        ("[rnu]\njobs = 1", "4: [rnu] is no command"),
        ("[run]\nretrys = 1", '4: unknown key "run.retrys"'),
    ],
)
def test_an_error_names_file_line_and_cause(ws, text, message):
    configure(ws, b"# two lines\r\n\r\n" + (text if isinstance(text, bytes) else text.encode()))
    assert f"dejaroc.toml:{message}" in ws.run(exit=2)
