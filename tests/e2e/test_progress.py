"""The lines that a run prints as it goes, away from a terminal."""


def test_equal_skips_share_one_line(ws):
    for name, reason in (("a", "no GPU"), ("b", "no GPU"), ("c", "no GPU"), ("d", "no Ada")):
        ws.add(name, f'unsupported "{reason}"')
    ws.add("e", "pass one")
    lines = [line for line in ws.run().splitlines() if line.startswith("skipped")]
    assert len(lines) == 2
    assert lines[0].endswith("  no Ada") and " s  gdb.t/d.exp [gcc]" in lines[0]
    assert lines[1] == "skipped  3 jobs  gdb.t/a.exp and 2 other files  no GPU"
