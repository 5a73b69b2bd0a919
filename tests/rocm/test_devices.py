"""The devices that dejaroc finds and pins are those that the real rocminfo and HIP see."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from stack import AS_NOBODY, GFX90A, GFX942, GFX1031, GFX1100, ROCM

ROCR, HIP, CUDA = (f"{name}_VISIBLE_DEVICES" for name in ("ROCR", "HIP", "CUDA"))
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
FIRST, SECOND, THIRD = (f"GPU-000000000000abc{n}" for n in (1, 2, 3))
MIXED = f"{GFX90A} {GFX90A} {GFX1100}"
PARTITIONS = f"{GFX942},unique_id=5 {GFX942},unique_id=5 {GFX942},unique_id=0 {GFX942}"

LISTS = ["1", "2,0", "0,1,2", "", " ", "-1", "3", "0,9,1", "1,1,0", "0,", ",0", "0,,1", "0,1,2,,", " 1 , 0"]
LISTS += ["01", "0x1,+0", "1.0", "all", SECOND, f"{THIRD},0", f"1,{SECOND},0", SECOND.lower(), SECOND.upper()]
LISTS += ["GPU-", "GPU-0", f"{SECOND}0", "GPU-XX"]

CASES = [(MIXED, {})]
CASES += [(MIXED, {name: value}) for name in (ROCR, HIP) for value in LISTS]
CASES += [
    (MIXED, {name: value}) for name in (CUDA, "GPU_DEVICE_ORDINAL") for value in ("", "2,0", "7", SECOND)
]
CASES += [
    (MIXED, variables)
    for variables in (
        {ROCR: "1,2", HIP: "1"},
        {ROCR: "1,2", HIP: "1,2"},
        {ROCR: "1", CUDA: "1"},
        {ROCR: "2,1", HIP: f"{SECOND},{FIRST}"},
        {HIP: "2", CUDA: "1"},
        {HIP: "", CUDA: "1"},
        {ROCR: "2,1,0", HIP: "0,2", CUDA: "1", "GPU_DEVICE_ORDINAL": "1"},
        {f"{OVERRIDE}_2": "9.4.2"},
        {f"{OVERRIDE}_3": "9.4.2", OVERRIDE: "10.3.0", ROCR: "2,0"},
        {f"{OVERRIDE}_3": "wrong", ROCR: "0"},
        {f"{OVERRIDE}_0": "wrong"},
    )
]
VERSIONS = (
    "10.3.0",
    "9.0.10",
    "11.0.0",
    " 10.03.0",
    "0.0.0",
    "",
    "gfx1030",
    "9.0.a",
    "10.3",
    "10.3.0 ",
    "64.0.0",
)
CASES += [(GFX1031, {OVERRIDE: version}) for version in VERSIONS]
CASES += [(PARTITIONS, {}), (PARTITIONS, {ROCR: "1"})]
CASES += [(PARTITIONS, {name: uuid}) for name in (ROCR, HIP) for uuid in ("GPU-0000000000000005", "GPU-XX")]
CASES += [
    (f"{GFX90A},render={why} {GFX90A} {GFX1100}", variables)
    for why in ("missing", "denied")
    for variables in ({}, {ROCR: "1"}, {ROCR: FIRST}, {f"{OVERRIDE}_1": "9.4.2"})
]
CASES += [("", {})]

DRAW = random.Random(15)
WORDS = ["0", "0", "1", "1", "2", "2", "3", "", " 1", "02", "GPU-0", FIRST, THIRD]
CASES += [
    (
        MIXED,
        {
            name: ",".join(DRAW.choices(WORDS, k=DRAW.randint(1, 4)))
            for name in DRAW.sample([ROCR, HIP, CUDA], 2)
        },
    )
    for _ in range(20)
]


@pytest.fixture(scope="session")
def list_devices(tmp_path_factory):
    program = tmp_path_factory.mktemp("hip") / "list-devices"
    source = Path(__file__).with_name("list-devices.cpp")
    subprocess.run(["g++", "-D__HIP_PLATFORM_AMD__", source, "-o", program, "-lamdhip64"], check=True)
    return program


def hip_devices(listing):
    """Each device's render node and target."""
    return [(f"renderD{127 + int(bus)}", target) for bus, target in re.findall(r"(\d+) (gfx\w+)", listing)]


def rocminfo_devices(listing):
    agents = re.findall(r"^  Name: +(gfx\w+).*?BDFID: +(\d+)", listing, re.M | re.S)
    return [(f"renderD{127 + (int(place) >> 8)}", target) for target, place in agents]


def our_devices(ws, **options):
    """What a run records. Its one job is left out, which saves the time of starting any."""
    ws.add("gdb.rocm/a", "pass a")
    ws.run("--gpu", "off", "--out", "out", exit=3, **options)
    gpus = ws.report(ws.root / "out")["environment"].get("gpus", [])
    return [(gpu["render_node"], gpu["target"]) for gpu in gpus]


@pytest.mark.parametrize(("gpus", "variables"), CASES, ids=str)
def test_we_find_what_the_runtime_finds(ws, list_devices, gpus, variables):
    ws.gpus = gpus
    ours = our_devices(ws, env=variables)
    assert ours == hip_devices(ws.output_of(list_devices, env=variables))
    if HIP not in variables and CUDA not in variables:
        assert ours == rocminfo_devices(ws.output_of(ROCM / "bin/rocminfo", env=variables))


@pytest.mark.parametrize(
    ("second", "kfd", "count"), [("666", "666", 2), ("600", "666", 0), ("444", "666", 0), ("666", "600", 0)]
)
def test_an_ordinary_user_finds_what_the_permissions_allow(ws, list_devices, second, kfd, count):
    ws.gpus = f"{GFX90A} {GFX90A},render={second}"
    ws.wrapper = ["/bin/sh", "-c", f'chmod {kfd} /dev/kfd && exec "$@"', "-", *AS_NOBODY]
    ws.open_to_all(list_devices)
    assert our_devices(ws) == hip_devices(ws.output_of(list_devices))
    assert len(rocminfo_devices(ws.output_of(ROCM / "bin/rocminfo"))) == count


@pytest.mark.parametrize(
    ("gpus", "variables", "nodes"),
    [
        (MIXED, {}, [128, 129, 130]),
        (MIXED, {ROCR: f"{THIRD},1", HIP: "1", "GPU_DEVICE_ORDINAL": "0"}, [129]),
        (MIXED, {CUDA: "2,0", OVERRIDE: "9.4.2"}, [130, 128]),
        (PARTITIONS, {}, [128, 129, 130, 131]),
        (f"{GFX90A},render=denied {GFX90A},render=missing {GFX1100} {GFX90A}", {HIP: "1"}, [131]),
        # Slurm's grant, of which HIP by itself would see only the last.
        (MIXED, {"SLURM_JOB_ID": "7", ROCR: "1,2", CUDA: "1,2", "GPU_DEVICE_ORDINAL": "1,2"}, [129, 130]),
    ],
    ids=str,
)
def test_attempts_and_probes_see_just_their_devices(ws, list_devices, gpus, variables, nodes):
    ws.gpus = gpus
    body = f"""
        load_lib rocm.exp
        with_rocm_gpu_lock {{
            exec {list_devices} > $env(HARD_STATE)/[file tail [info script]].hip
            exec rocminfo > $env(HARD_STATE)/[file tail [info script]].rocminfo
            pass listed
        }}"""
    names = [f"t{n}" for n in range(len(nodes))] + ["multi-gpu"]
    for name in names:
        ws.add(f"gdb.rocm/{name}", body)
    ws.run(
        "gdb.rocm",
        "--gpu-probe",
        f'{list_devices} > "$HARD_STATE/probe-$ROCR_VISIBLE_DEVICES"',
        env=variables,
    )

    report = ws.report()
    by_id = {gpu["id"]: (gpu["render_node"], gpu["target"]) for gpu in report["environment"]["gpus"]}
    assert [node for node, _ in by_id.values()] == [f"renderD{n}" for n in nodes]
    for index, device in by_id.items():
        assert hip_devices((ws.state / f"probe-{index}").read_text()) == [device]
    for name in names:
        given = [by_id[index] for index in report.job(name)["attempts"][0]["gpu"].split(",")]
        assert len(given) == (len(nodes) if name == "multi-gpu" else 1)
        assert hip_devices((ws.state / f"{name}.exp.hip").read_text()) == given
        assert rocminfo_devices((ws.state / f"{name}.exp.rocminfo").read_text()) == given


def test_a_partition_has_one_lock_on_the_host_and_in_a_container(ws):
    ws.add("gdb.rocm/a", "load_lib rocm.exp; with_rocm_gpu_lock {pass a}")

    def locks(first, index):
        ws.gpus = f"{GFX942},unique_id=5,render={first} {GFX942},unique_id=5"
        directory = ws.root / f"locks-{first}-{index}"
        ws.run("gdb.rocm", "--gpu-probe", "true", "--gpus", index, "--lock-dir", directory)
        return {lock.name for lock in directory.glob("gpu-GPU-*")}

    assert locks("666", 1) == locks("missing", 0) == locks("denied", 0) != locks("666", 0)
