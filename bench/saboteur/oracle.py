"""What passed, read from a gdb.sum with none of the runner's code."""

import re
from collections import Counter
from pathlib import Path

PASS = re.compile(r"^PASS: (.*)", re.MULTILINE)
DIRECTORY = re.compile(r"(?<![\w.])/(?:[^\s/]+/)+")
ADDRESS = re.compile(r"\b0x[0-9a-fA-F]+")
PROCESS = re.compile(r"\b(process|pid|LWP|attach|core)([ .=]+)\d+", re.IGNORECASE)


def masked(name: str) -> str:
    return PROCESS.sub(r"\1\2PID", ADDRESS.sub("ADDRESS", DIRECTORY.sub("DIR/", name))).rstrip()


def passes_in(summary: Path) -> Counter[str]:
    text = summary.read_text("latin-1") if summary.exists() else ""
    return Counter(map(masked, PASS.findall(text)))
