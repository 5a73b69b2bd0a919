"""The devices that dejaroc finds and pins are those that the real rocminfo and HIP see."""

import re

from stack import GFX90A, GFX1100, ROCM


def test_the_runtime_finds_the_mock_gpus(ws):
    ws.gpus = f"{GFX90A} {GFX1100}"
    listing = ws.output_of(ROCM / "bin/rocminfo")
    assert re.findall(r"^  Name: +(gfx\w+)", listing, re.M) == ["gfx90a", "gfx1100"]
