"""The pages, in headless Chromium, on real runs of the hard cases."""

import shutil
import subprocess
from urllib.parse import urlencode

import pytest
from helpers import BIN, ONCE, Workspace, wait_for
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from serving import WITH_TOKEN, Server

pytestmark = pytest.mark.xdist_group("pages")

MARKUP = '<script>hard()</script> & ]]> "quoted" %0A %s'
BYTES = r"byte \xff and \x1b[31mescape"
LABEL = '"><img src=x>'
CASES = ["markup-name", "bad-bytes", "internal-error", "fail-then-pass", "same-name", "clang-only"]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A server with a green run, and then a red one."""
    ws = Workspace(tmp_path_factory.mktemp("team"))
    ws.add_hard_cases()
    ws.add(
        "sum", 'clean_restart\ngdb_test "print 1 + 1" " = $env(SUM)" "it\'s -two"\ngdb_test "print 7" " = 7"'
    )
    ws.add("gdb.t/c++", 'fail "--dashes"')
    expected = ws.xfail(
        {"file": "gdb.hard/same-name.exp", "reason": MARKUP, "bug": "javascript:hard()", "owner": LABEL},
        {"file": "gdb.t/gone.exp", "bug": "https://bugs.example.com/1?a=1&b=2", "expires": "2020-01-01"},
    )
    ws.server = Server(ws)
    common = ("--upload", ws.server.url, "--label", f"branch={LABEL}", "--label", "url=javascript:hard()")
    ws.run("gdb.t/sum.exp", *common, toolchain="gcc,llvm", env=WITH_TOKEN | {"SUM": "2"})
    files = [f"gdb.hard/{case}.exp" for case in CASES]
    ws.run(
        "gdb.t",
        *files,
        *common,
        "--xfail",
        expected,
        toolchain="gcc,llvm",
        env=WITH_TOKEN | {"SUM": "3"},
        exit=1,
    )
    yield ws
    ws.close()


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs Debian's chromium and chromium-driver; Ubuntu has Chromium only as a snap")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # The sandbox needs privileges that containers lack. No name resolves, so the pages have no network.
    for flag in (
        "headless=new",
        "no-sandbox",
        "disable-gpu",
        "disable-dev-shm-usage",
        "window-size=1300,900",
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def shown(browser, selector="main"):
    return [found.text for found in browser.find_elements(By.CSS_SELECTOR, selector) if found.is_displayed()]


def follow(browser, link):
    before = browser.current_url
    link.send_keys(Keys.ENTER)
    wait_for(lambda: browser.current_url != before)
    wait_for(lambda: browser.execute_script("return document.readyState") == "complete")


def job_path(file, toolchain="gcc"):
    return "runs/latest/job?" + urlencode({"file": file, "toolchain": toolchain})


def assert_only_text(browser):
    assert len(browser.find_elements(By.CSS_SELECTOR, "script")) == 1
    assert not browser.find_elements(By.CSS_SELECTOR, "img, [href^='javascript' i]")
    # A script error or a breach of the content security policy would be logged.
    assert browser.get_log("browser") == []


def test_the_keyboard_walks_from_the_overview_to_a_failing_transcript(team, browser):
    browser.get(team.server.url)
    assert [text.split()[:2] for text in shown(browser, ".track h2")] == [["fail", "gcc"], ["fail", "llvm"]]
    for _ in range(100):
        browser.switch_to.active_element.send_keys(Keys.TAB)
        if "latest" in browser.switch_to.active_element.get_attribute("class"):
            break
    follow(browser, browser.switch_to.active_element)
    assert team.latest.name in browser.current_url
    follow(browser, browser.find_element(By.LINK_TEXT, "gdb.t/sum.exp"))

    assert shown(browser, "pre.failing") == [
        "(gdb) print 1 + 1\n$1 = 2\n(gdb) FAIL: gdb.t/sum.exp: it's -two"
    ]
    good, bad = (side.rect for side in browser.find_elements(By.CSS_SELECTOR, ".at-fault pre"))
    assert good["x"] + good["width"] <= bad["x"] + 1
    assert shown(browser, ".at-fault .differs") == ["PASS: it's -two", "FAIL: it's -two"]
    (why,) = browser.find_elements(By.CSS_SELECTOR, ".explanation")
    assert "print 1 + 1" in why.text and "last good" in why.text
    assert why.rect["y"] + why.rect["height"] < browser.execute_script("return innerHeight")
    assert "Attempt 1 failed just as attempt 2 did" in shown(browser, "summary")

    button = browser.find_element(By.CSS_SELECTOR, "button[data-copy]")
    button.send_keys(Keys.ENTER)
    button.send_keys("/")
    search = browser.switch_to.active_element
    search.send_keys(Keys.CONTROL, "v")
    repro = f"dejaroc repro {team.server.url}/runs/{team.latest.name} gdb.t/sum.exp --toolchain gcc"
    assert search.get_attribute("value").strip() == repro


@pytest.mark.parametrize(
    ("path", "texts"),
    [
        ("", [LABEL, "What to fix first"]),
        ("triage", [MARKUP, BYTES, LABEL, "javascript:hard()", "accepted", "flaky"]),
        ("runs", [LABEL]),
        ("runs/latest", [MARKUP, BYTES, LABEL, "gdb.t/c++.exp", "crash: maint.c:_: internal-error: hard"]),
        ("runs/latest/jobs?status=failed", [MARKUP, BYTES]),
        (job_path("gdb.hard/markup-name.exp"), [MARKUP, r"first line\n::error::text from a test name"]),
        (job_path("gdb.hard/bad-bytes.exp"), [BYTES, "FAIL: gdb.hard/bad-bytes.exp: byte"]),
        (job_path("gdb.hard/same-name.exp"), [f"An expectation covers this failure: {MARKUP}"]),
        (job_path("gdb.hard/internal-error.exp"), ["A problem internal to GDB has been detected"]),
        ("test?" + urlencode({"file": "markup-name", "check": MARKUP}), [MARKUP, "It began to fail"]),
        ("flaky", ["gdb.hard/fail-then-pass.exp"]),
        ("expectations", [MARKUP, LABEL, "javascript:hard()", "expired", "never"]),
        ("compare", [MARKUP, BYTES, "broken"]),
        ("search?q=%3CSCRIPT", [f"wrong: {MARKUP}", "1 check"]),
        ("search?q=%FF", [BYTES]),
    ],
)
def test_names_are_shown_as_text(team, browser, path, texts):
    browser.get(f"{team.server.url}/{path}")
    (page,) = shown(browser)
    assert [text for text in texts if text not in page] == []
    assert_only_text(browser)


def test_every_link_of_every_page_leads_somewhere(team, browser):
    links = set()
    pages = ["", "triage", "runs/latest", "flaky", "expectations", "compare", "search?q=e", "test?file=sum"]
    for path in [*pages, job_path("gdb.hard/markup-name.exp"), job_path("gdb.hard/bad-bytes.exp")]:
        browser.get(f"{team.server.url}/{path}")
        links.update(
            browser.execute_script(
                "return [...document.querySelectorAll('a[href]')]"
                ".map(a => new URL(a.getAttribute('href'), location).href.split('#')[0])"
            )
        )
    links.remove("https://bugs.example.com/1?a=1&b=2")
    assert len(links) > 50
    for link in links:
        path = link.removeprefix(team.server.url)
        answer = team.server.request(path)
        assert (answer.status, team.server.request("/api/v1" + path).status) == (200, 200), link
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
        assert "unsafe" not in answer.headers["Content-Security-Policy"]


def test_pages_follow_the_colour_scheme_and_states_have_signs(team, browser):
    browser.get(f"{team.server.url}/runs/latest")
    lightness = {}
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        lightness[scheme] = int(
            browser.execute_script(r"return getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
        )
    assert lightness["dark"] < 64 < 192 < lightness["light"]
    signs = browser.execute_script(
        "return ['passed', 'failed', 'flaky', 'expected']"
        ".map(state => getComputedStyle(document.querySelector('.mark.' + state), '::before').content)"
    )
    assert len(set(signs)) == 4


def test_no_page_is_wider_than_a_phone(team, browser):
    metrics = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        for path in ("", "triage", "runs/latest", job_path("gdb.t/sum.exp"), "expectations"):
            browser.get(f"{team.server.url}/{path}")
            assert browser.execute_script("return document.documentElement.scrollWidth") <= 390, path
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_index_html_has_the_same_views_and_needs_nothing_else(team, browser, tmp_path):
    browser.get((tmp_path / shutil.copy(team.latest / "index.html", tmp_path)).as_uri())
    (page,) = shown(browser)
    assert MARKUP in page and BYTES in page and "Timeline" in page
    assert shown(browser, "pre.failing") == []
    follow(browser, browser.find_element(By.LINK_TEXT, "gdb.t/sum.exp"))
    assert [text.splitlines()[0] for text in shown(browser, "pre.failing")] == ["(gdb) print 1 + 1"]
    assert "Timeline" not in shown(browser)[0]
    assert_only_text(browser)
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_index_html_stays_small_when_everything_fails(ws):
    ws.add(
        "loud", 'for {set i 0} {$i < 120} {incr i} {verbose -log [string repeat "<&>" 900]\nfail "check $i"}'
    )
    for n in range(24):
        shutil.copy(ws.suite / "gdb.t/loud.exp", ws.suite / f"gdb.t/loud-{n}.exp")
    ws.run("gdb.t", "--retries", 0, exit=1)
    assert 100_000 < (ws.latest / "index.html").stat().st_size < 4 << 20


def test_a_flaky_job_shows_its_failed_attempt_beside_the_good_one(team):
    job = team.server.api(job_path("gdb.hard/fail-then-pass.exp"))
    assert [(a["outcome"], a["transcript"] is not None) for a in job["attempts"]] == [
        ("FAIL", True),
        ("PASS", False),
    ]
    assert "--expect flaky" in job["commands"]["xfail"]


def test_a_flakes_two_transcripts_stand_side_by_side(ws):
    ws.add("a", ONCE + 'clean_restart; gdb_test "print $first" " = 0" "value"')
    server = Server(ws)
    ws.run("--upload", server.url, env=WITH_TOKEN)
    sides = server.api(job_path("gdb.t/a.exp"))["sides"]
    assert (sides["good_attempt"], sides["bad_attempt"]) == (2, 1)
    assert 'class="differs">$1 = 1<' in (ws.latest / "index.html").read_text()


def test_a_hang_shows_its_evidence(ws):
    ws.add_hard_cases()
    server = Server(ws)
    ws.run(
        "gdb.hard/hang.exp",
        "--file-timeout",
        2,
        "--retries",
        0,
        "--upload",
        server.url,
        env=WITH_TOKEN,
        exit=1,
    )
    for page in (
        server.request("/" + job_path("gdb.hard/hang.exp")).text,
        (ws.latest / "index.html").read_text(),
    ):
        assert "Evidence: hang.txt" in page and "== Processes" in page


def test_expectations_say_when_they_last_matched(team):
    entries = team.server.api("expectations")["entries"]
    assert [(e["file"], e["expiry"], e["last_match"] and e["last_match"]["run"]) for e in entries] == [
        ("gdb.t/gone.exp", "expired", None),
        ("gdb.hard/same-name.exp", None, team.latest.name),
    ]


def test_pasted_xfail_commands_cover_their_failures(team, ws):
    files = ["gdb.t/sum.exp", "gdb.t/c++.exp", "gdb.hard/bad-bytes.exp", "gdb.hard/internal-error.exp"]
    paths = [job_path(file) for file in files] + [
        job_path("gdb.hard/markup-name.exp") + f"&failure={n}" for n in (0, 1)
    ]
    commands = "\n".join(team.server.api(path)["commands"]["xfail"] for path in paths)
    # They name the run's own list, which other tests need as it is.
    commands = commands.replace(str(team.root / "xfail.json"), str(ws.xfail()))
    env = ws.env | {"PATH": f"{BIN}:{ws.env['PATH']}"}
    subprocess.run(["bash", "-ec", commands], cwd=ws.root, env=env, check=True)
    jobs = ws.json("report", team.latest, "--xfail", "xfail.json", exit=1)["jobs"]
    expected = {(job["file"], job["toolchain"]) for job in jobs if job["status"] == "expected"}
    assert expected == {(file, "gcc") for file in [*files, "gdb.hard/markup-name.exp"]}
