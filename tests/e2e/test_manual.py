"""Keeps the manual true: its first page's output, its page of commands, and its links."""

import re
import subprocess

from helpers import BIN, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
CODE = ("src", "harness", "scripts", "docker", "cmake", "bench", "tests", "testsuites")

# What differs between two runs, or two machines: versions, ids, times and paths.
MASKS = [
    (r"^ +\S+ is not installed; files that need it are skipped\n", ""),
    (r"^Withholding \d+ environment .*\n", ""),
    (r"^The build cache saved \d+", "The build cache saved N"),
    (r"^Crashes leave no core .*\n", ""),
    (r"GNU gdb .*", "VERSION"),
    (r"^(gcc|llvm) +\S+, \S+, \S+: .*", r"\1 VERSION"),
    (r"\d{8}-\d{6}-[0-9a-f]{8}", "ID"),
    (r"0x[0-9a-f]+", "ADDRESS"),
    (r" +[\d.]+ s\b", " TIME"),
    (r"(?<= )/[^\s:]+", "PATH"),
    (r"gdb\.log:\d+", "gdb.log:LINE"),
]


def masked(text):
    for pattern, mask in MASKS:
        text = re.sub(pattern, mask, text, flags=re.MULTILINE)
    return text


def test_getting_started_shows_what_its_commands_print(ws):
    page = (ROOT / "docs/getting-started.md").read_text()
    shown = "".join(re.findall(r"^```console\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
    commands = re.findall(r"^\$ (.*)", shown, re.MULTILINE)
    assert commands
    # Each command is echoed as the page shows it, and then sees the exit code of the one before it.
    shell = 'for line; do echo "\\$ $line"; (exit "${code:-0}"); eval "$line"; code=$?; done 2>&1'
    printed = subprocess.run(
        ["bash", "-c", shell, "bash", *commands],
        cwd=ws.root,
        env=ws.env | {"PATH": f"{BIN}:{ws.env['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        timeout=300,
    ).stdout
    assert masked(printed) == masked(shown), f"The page's commands now print:\n{printed}"


def test_the_page_of_commands_is_current(tmp_path):
    subprocess.run([ROOT / "scripts/command-reference", tmp_path / "commands.md"], check=True)
    page = (ROOT / "docs/reference/commands.md").read_text()
    assert page == (tmp_path / "commands.md").read_text(), "run scripts/command-reference"
    assert "### dejaroc xfail accept\n" in page
    assert "| `--gpu auto\\|required\\|off` |" in page


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def resolves(directory, link):
    """Whether the file is there, and the heading, under the name that GitHub gives it."""
    name, _, anchor = link.partition("#")
    target = directory / name
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
    return anchor in (re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)


def links(page):
    found = re.findall(r"\]\((?!https://)([^)]+)\)", prose(page))
    return [page.name + link if link.startswith("#") else link for link in found]


def test_links_between_pages_resolve():
    assert not [(page, link) for page in PAGES for link in links(page) if not resolves(page.parent, link)]


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}


def test_pages_that_the_code_names_exist():
    files = [path for folder in CODE for path in (ROOT / folder).rglob("*") if path.is_file()]
    named = {
        (path, link)
        for path in files
        if path.suffix != ".pyc"
        for link in re.findall(r"\bdocs/[\w/-]+\.\w+(?:#[\w-]+)?", path.read_text(errors="replace"))
    }
    assert named
    assert not [(path, link) for path, link in named if not resolves(ROOT, link)]


def test_files_that_the_pages_name_exist():
    pattern = r"`((?:src|harness|scripts|bench|tests/(?:e2e|unit|stored)|testsuites)/[\w./-]*)[` ]"
    named = [(page, name) for page in PAGES for name in re.findall(pattern, prose(page))]
    assert not [(page, name) for page, name in named if not (ROOT / name).exists()]


def test_the_architecture_page_has_every_folder():
    listed = re.findall(r"^\| \d+ \| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())
