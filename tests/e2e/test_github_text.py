"""Under GitHub Actions a test's text stays text: in every command's output, and in the Markdown."""

import html
import json
import re
import subprocess
from xml.etree import ElementTree

import cmarkgfm

ACTIONS = {"GITHUB_ACTIONS": "true"}
NAME = "x ##[add-mask]FAIL"


def commands_obeyed(output):
    """Reads the output as GitHub's runner does."""
    obeyed, token = [], None
    for line in output.splitlines():
        if token:
            token = None if line == f"::{token}::" else token
        elif line.startswith("::stop-commands::"):
            token = line.removeprefix("::stop-commands::")
        elif line.lstrip().startswith("::") or "##[" in line:
            obeyed.append(line)
    assert token is None, "later commands of the step would be lost"
    return obeyed


def test_no_command_prints_a_workflow_command_from_a_test(ws):
    ws.add("a", f"pass {{{NAME}}}; pass ::error::y")
    ws.run("gdb.t", "--out", "good")
    ws.add("a", f'send_log "::error::z\\n"; fail {{{NAME}}}; fail ::error::y')
    ws.run("gdb.t", "--out", "bad", "--retries", "0", exit=1)
    texts = [("diff", "good", "bad"), ("repro", "bad", "--testsuite", ws.suite), ("history", "a.exp")]
    texts += [
        ("report", "bad"),
        ("xfail", "accept", "bad", "--reason", "r"),
        ("xfail", "list"),
        ("xfail", "log"),
    ]
    texts += [("report", f"no {NAME}")]
    for command in texts:
        output = ws.call(*command, env=ACTIONS, exit=None)
        assert "add-mask" in output and commands_obeyed(output) == [], command

    # A fence would spoil these for the program that reads them.
    def data(*command):
        output = ws.call(*command, env=ACTIONS, exit=None, stderr=subprocess.DEVNULL)
        assert "stop-commands" not in output and commands_obeyed(output) == [], command
        return output

    assert NAME in json.dumps(json.loads(data("report", "bad", "--format", "json")))
    assert NAME in json.dumps(json.loads(data("xfail", "export", "--format", "json")))
    assert NAME in "".join(ElementTree.fromstring(data("report", "bad", "--format", "junit")).itertext())
    assert "add-mask" in data("report", "bad", "--format", "markdown")


def test_githubs_own_markdown_parser_finds_no_markup_in_a_name(ws):
    names = ["see www.example.invalid/a WWW.example.invalid", "https://example.invalid a@example.invalid"]
    names += ["@team #12 GH-3 :x: :+1:", "[a](b) ![c](d) <b>e</b> *f* _g_ `h` ~~i~~ $j$ | k &amp;"]
    for number, name in enumerate(names):
        ws.add(f"t{number}", f"fail {{{name}}}")
    ws.run("gdb.t", "--retries", "0", exit=1)
    markdown = (ws.latest / "summary.md").read_text()
    page = cmarkgfm.github_flavored_markdown_to_html(markdown, options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
    page = re.sub(r"<pre>.*?</pre>|<table>.*?</table>", "", page, flags=re.DOTALL)
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "h4", "ul", "li", "p"}
    # GitHub looks for these in the text of the finished page.
    assert not re.search(r"@\w|#\d|GH-\d|:[a-z+\d]+:", page)
    shown = html.unescape(page.replace("<!-- -->", ""))
    assert all(name in shown for name in names)
