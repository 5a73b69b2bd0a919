"""The HIP compiler and the ROCm tree that were chosen are the ones that the tests get."""

import shutil
import subprocess

import pytest
from helpers import ROOT, script

NAMES = "ROCM_PATH HIP_PATH HIP_CLANG_PATH HIP_DEVICE_LIB_PATH"
SHOW = f'foreach name {{{NAMES}}} {{if {{[info exists env($name)]}} {{pass "$name=$env($name)"}}}}; pass ran'


def tree(ws, name, *directories):
    for directory in ("bin", *directories):
        (ws.root / name / directory).mkdir(parents=True)
    (ws.root / name / "bin/rocgdb").symlink_to(shutil.which("gdb"))
    return str(ws.root / name)


def places_seen(ws, *args, **variables):
    ws.add("a", SHOW)
    ws.env = {name: value for name, value in ws.env.items() if name not in NAMES.split()}
    ws.run(*args, env=variables)
    lines = (ws.latest / "gcc/gdb.sum").read_text().splitlines()
    return dict(line.split()[2].split("=") for line in lines if line.startswith("PASS") and "=" in line)


def test_places_in_another_tree_give_way_to_the_chosen_one(ws):
    chosen, other = tree(ws, "rocm", "include/hip"), tree(ws, "rocm-old", "include/hip")
    own_clang = f"{chosen}/llvm/bin"
    seen = places_seen(ws, "--rocm", chosen, ROCM_PATH=other, HIP_PATH=other, HIP_CLANG_PATH=own_clang)
    assert seen == {"ROCM_PATH": chosen, "HIP_CLANG_PATH": own_clang}


def test_a_tree_with_only_a_debugger_is_not_named_to_the_compiler(ws):
    chosen, other = tree(ws, "debugger"), tree(ws, "rocm", "include/hip")
    assert places_seen(ws, "--rocm", chosen, ROCM_PATH=other) == {}
    assert places_seen(ws, "--rocm", chosen, "--pass-env", "ROCM_PATH", ROCM_PATH=other) == {
        "ROCM_PATH": other
    }


def test_an_environment_that_describes_the_chosen_tree_is_kept_whole(ws):
    variables = {"ROCM_PATH": tree(ws, "rocm"), "HIP_CLANG_PATH": "/store/llvm/bin"}
    assert places_seen(ws, **variables) == variables


def test_the_device_libraries_of_therock_are_named_with_its_tree(ws):
    chosen = tree(ws, "rocm", "include/hip", "lib/llvm/amdgcn/bitcode")
    expected = {"ROCM_PATH": chosen, "HIP_DEVICE_LIB_PATH": f"{chosen}/lib/llvm/amdgcn/bitcode"}
    assert places_seen(ws, "--rocm", chosen) == expected


@pytest.mark.parametrize("flag", ["--hip-compiler bin/my-hipcc", "-- HIPCC_FOR_TARGET=bin/my-hipcc"])
def test_the_chosen_compiler_is_given_under_both_names(ws, flag):
    script(ws.root / "bin/my-hipcc", "echo chosen")
    ws.add("a", 'gdb_assert {"[exec $HIPCC_FOR_TARGET] [exec $HIP_COMPILER_FOR_TARGET]" eq "chosen chosen"}')
    ws.run(*flag.split())


def test_clang_is_told_what_a_suite_leaves_to_hipcc(ws):
    compiler = script(ws.root / "my tools/amdclang++", 'echo "$@"')
    ws.add("a", "pass [exec {*}$HIPCC_FOR_TARGET a.cpp b.o -o a]")
    ws.run("--hip-compiler", f"'{compiler}' -v", env={"HCC_AMDGPU_TARGET": "gfx90a,gfx942"})
    expected = "-v -x hip a.cpp -x none b.o -o a --hip-link --offload-arch=gfx90a --offload-arch=gfx942"
    assert f"a.exp: {expected}\n" in (ws.latest / "gcc/gdb.sum").read_text()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("--genco -c a.cpp", "--cuda-device-only -c -x hip a.cpp --offload-arch=gfx1100"),
        ("--offload-arch=gfx908 -c a.cc b.c", "--offload-arch=gfx908 -c -x hip a.cc -x c b.c"),
        ("a.o -DNAME=a.cpp -o a", "a.o -DNAME=a.cpp -o a --hip-link"),
    ],
)
def test_the_arguments_for_clang(tmp_path, given, expected):
    script(tmp_path / "rocm_agent_enumerator", "echo gfx000; echo gfx1100")
    command = [ROOT / "harness/dejagnu/clang-as-hipcc", "echo", *given.split()]
    printed = subprocess.check_output(command, env={"PATH": f"{tmp_path}:/usr/bin:/bin"}, text=True)
    assert printed.strip() == expected


def test_amds_script_leaves_hipcc_to_a_suite_that_was_written_for_it(ws):
    (ws.suite / "lib/future.exp").write_text("global HIPCC_FOR_TARGET\n")
    ws.add("a", 'gdb_assert {$HIPCC_FOR_TARGET eq "hipcc"}')
    places = ("--testsuite-dir", ws.suite, "--rocgdb-bin", shutil.which("gdb"))
    ws.call(*places, "--toolchain", "gnu", "--tests", "gdb.t", program="test_rocgdb")


def test_the_bundled_suite_takes_no_other_compiler_for_a_missing_one(ws):
    ws.call("run", "gdb.rocm/host-debugging.exp", "--toolchain", "gcc", "--hip-compiler", "absent", exit=3)
    assert "Can't find absent" in ws.report().job("host-debugging")["reason"]
