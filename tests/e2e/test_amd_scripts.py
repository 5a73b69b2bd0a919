"""test_rocgdb and test_rocr-debug-agent. Only mirage and the agent's run-test.py are stand-ins."""

import json
import resource
import shutil
import subprocess
import sys

import pytest
from helpers import BIN, ONCE, ROOT, Workspace, script
from serving import WITH_TOKEN, Server

ASAN = r"""
set source [standard_output_file overflow.c]
set file [open $source w]
puts $file {#include <stdlib.h>
int main(void) { volatile char* bytes = malloc(1); return bytes[1]; }}
close $file
exec gcc -g -fsanitize=address $source -o [standard_output_file overflow]
# An older ASan can die of address randomisation, but a container may not let it be turned off.
set steady [expr {[catch {exec setarch -R true}] ? "" : "setarch -R"}]
catch {exec {*}$steady [standard_output_file overflow]}
pass "ran"
"""


class Tree(Workspace):
    def __init__(self, root):
        super().__init__(root, root / "build/tests/rocgdb/gdb/testsuite")
        self.rocm = root / "build"
        (self.rocm / "bin").mkdir()
        (self.rocm / "bin/rocgdb").symlink_to(shutil.which("gdb"))
        self.env |= {"OUTPUT_ARTIFACTS_DIR": "./build", "DEJAROC_LOCK_DIR": str(root / "locks")}

    def ignore(self, **files):
        (self.rocm / "tests/rocgdb/rocgdb_ignore_list.json").write_text(json.dumps(files))

    def amd(self, *args, **options):
        return self.call(*args, program="test_rocgdb", **options)

    def gnu(self, *args, **options):
        return self.amd("--toolchain", "gnu", "--tests", "gdb.t", *args, **options)


@pytest.fixture
def tree(tmp_path):
    workspace = Tree(tmp_path)
    yield workspace
    workspace.close()


def test_the_final_status(tree):
    tree.add("passes", "pass a")
    tree.add("both", "fail a")
    tree.add("clang", "if {[string match clang* $CC_FOR_TARGET]} {fail a} else {pass a}")
    tree.add("flakes", ONCE + "pass a; if {$first} {fail b}")
    tree.add("crashes", 'clean_restart; gdb_test "maint internal-error boom" never')
    tree.add("dies", "pass a; exit 0")
    tree.ignore(
        Generic=["gdb.t/both.exp", "gdb.t/crashes.exp", "gdb.x/unselected.exp"],
        LLVM=["gdb.t/clang.exp", "gdb.t/passes.exp"],
    )
    output = tree.amd(
        "--parallel",
        "-j2",
        "--tests",
        "gdb.t",
        "--output-ignore-list-file",
        "new.json",
        env={"TOKEN": "hunter2"},
        exit=1,
    )
    llvm = output.split("FINAL TEST STATUS")[1].split("[X] LLVM: FAIL\n")[1].split("[!] New Crashes")
    assert llvm[0] == (
        "[X] Total Failed Tests: 4\n"
        "[~] Flaky Tests (passed after retry) (1):\n      gdb.t/flakes.exp\n"
        "[!] Ignored Failures (Generic) (2):\n      gdb.t/both.exp\n      gdb.t/crashes.exp\n"
        "[!] Ignored Failures (LLVM) (1):\n      gdb.t/clang.exp\n"
        "[X] Unexpected Failures (1):\n      gdb.t/dies.exp\n"
        "[!] Unused Ignored Failures (1):\n      gdb.t/passes.exp\n"
    )
    assert "internal-error: boom" in llvm[1]
    for text in (
        "COMBINED GDB TESTSUITE ANALYSIS",
        "EXCLUSIVE FAILING TESTS COMPARISON",
        "Contents of gdb.log",
        "[X] OVERALL STATUS: FAIL",
    ):
        assert text in output
    assert "hunter2" not in output
    assert json.loads((tree.root / "new.json").read_text()) == {
        "Generic": ["gdb.t/both.exp", "gdb.t/crashes.exp", "gdb.t/dies.exp"],
        "GCC": [],
        "LLVM": ["gdb.t/clang.exp"],
    }
    assert "FAIL: gdb.t/clang.exp: a" in (tree.suite / "gdb.sum").read_text()
    assert (tree.suite / "gdb.log").exists()


def test_the_script_works_where_amds_is_installed(tree):
    tree.add("gdb.dwarf2/a", "pass a")
    installed = shutil.copy(ROOT / "harness/amd/test_rocgdb.py", tree.rocm / "tests/rocgdb")
    variables = tree.env | {"PATH": f"{BIN}:{tree.env['PATH']}", "OUTPUT_ARTIFACTS_DIR": ""}
    command = [sys.executable, installed, "--parallel", "-f", "0.25", "--tests", "gdb.dwarf2"]
    done = subprocess.run(command, cwd=tree.state, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    for text in ("Ignore list file not found", "[✓] GCC: PASS", "[✓] LLVM: PASS", "[✓] OVERALL STATUS: PASS"):
        assert text in done.stderr


def test_what_a_test_is_given(tree):
    names = "$CFLAGS_FOR_TARGET|$HIP_COMPILER_FOR_TARGET|$EXTRA|$timeout|[info exists env(ROCM_PATH)]|$env(PYTHONHOME)"
    tree.add("a", f'pass "{names}|$env(PATH)|$env(LD_LIBRARY_PATH)|$env(ASAN_OPTIONS)"')
    suppressions = tree.rocm / "tests/rocgdb/sanitizers/asan.supp"
    suppressions.parent.mkdir()
    suppressions.touch()
    variables = {"ROCM_PATH": "/nowhere", "pythonLocation": "/usr", "ASAN_OPTIONS": "verbosity=0"}
    tree.gnu(
        "--optimization=-O3 -flto",
        "--runtestflags=--status EXTRA='a b'",
        "--default-timeout",
        33,
        env=variables,
    )
    (line,) = (line for line in (tree.suite / "gdb.sum").read_text().splitlines() if line.startswith("PASS"))
    *plain, path, libraries, asan = line.split(": ", 2)[2].split("|")
    assert plain == ["-O3 -flto", "amdclang++", "a b", "33", "0", "/usr"]
    assert path.startswith(f"{tree.rocm}/bin:{tree.rocm}/llvm/bin:{tree.rocm}/lib/llvm/bin:")
    assert libraries.startswith(f"{tree.rocm}/lib:{tree.rocm}/llvm/lib:{tree.rocm}/lib/llvm/lib")
    assert (
        asan
        == f"halt_on_error=0:log_path=<attempt>/sanitizer:detect_leaks=0:suppressions={suppressions}:verbosity=0"
    )
    assert "ROCM_PATH is /nowhere" in tree.gnu("--try-rocm-path", env=variables, exit=1)


def test_only_test_rocgdb_raises_the_core_limit(tree):
    hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
    tree.add("a", 'pass "cores [expr {[exec sh -c {ulimit -c}] ne 0}]"')
    for start, allowed in ((tree.run, 0), (tree.gnu, int(hard != 0))):
        start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, hard)))
        assert f"cores {allowed}" in (tree.latest / "gcc/gdb.sum").read_text()


def test_build_failures_and_sanitizer_reports_fail_and_are_listed(tree):
    tree.add("overflow", ASAN)
    shutil.copy(ROOT / "tests/hard_cases/gdb.hard/no-compile.exp", tree.suite / "gdb.t")
    status = tree.gnu("--max-failed-retries", 0, exit=1).split("FINAL TEST STATUS")[1]
    assert "Build Failures (1):\n      gdb.t/no-compile.exp" in status
    assert (
        "Sanitizer Reports (1):\n      gdb.t/overflow.exp: AddressSanitizer: heap-buffer-overflow" in status
    )
    tree.run("gdb.t/overflow.exp", "--retries", 0, exit=1)
    job = tree.report().job("overflow")
    assert [f["signature"] for f in job["failures"]] == [
        "sanitizer: AddressSanitizer: heap-buffer-overflow overflow.c:_ in main"
    ]
    assert "READ of size 1" in (tree.latest / job["attempts"][0]["evidence"][0]).read_text()


def test_gpu_tests_that_all_skip_fail_with_the_reason(tree):
    tree.add(
        "gdb.rocm/a",
        'verbose -log "no ROCm-capable device is detected"; unsupported "require failed: no device"',
    )
    tree.add("gdb.dwarf2/b", "pass a")
    output = tree.amd(exit=1)
    assert "none passed a check on a GPU (require failed: no device)" in output
    assert output.count("The HIP runtime saw no GPU") == 1
    tree.amd("--gpu-tests", "--incomplete-exit-3", exit=3)
    tree.amd(env={"DEJAROC_GPU": "off"})
    tree.amd("--cpu-tests", "--toolchain", "llvm")
    assert [job["file"] for job in tree.report()["jobs"]] == ["gdb.dwarf2/b.exp"]


def test_the_corefile_selection(tree):
    for name in ("runtime-core", "runtime-core-pipe", "simple"):
        tree.add(f"gdb.rocm/{name}", "pass a")
    tree.amd("--gpu-corefile-tests", "--toolchain", "gnu", exit=1)
    assert set(tree.report().statuses()) == {"runtime-core", "runtime-core-pipe"}


def test_ignored_files_are_retried_only_on_request(tree):
    tree.add("flakes", ONCE + "pass a; if {$first} {fail b}")
    tree.ignore(GCC=["gdb.t/flakes.exp"])
    assert "Ignored Failures (GCC) (1)" in tree.gnu()
    (tree.state / "flakes.exp.gcc").unlink()
    assert "Flaky Tests (passed after retry) (1)" in tree.gnu("--retry-ignored-tests")
    (tree.state / "flakes.exp.gcc").unlink()
    output = tree.gnu(
        "--no-xfail", "--max-failed-retries", 0, "--skip-failed-test-log", "--group-results", exit=1
    )
    assert "    * gdb.t\n      * flakes.exp\n        * b\n" in output
    assert "Contents of gdb.log" not in output


def test_every_retry_is_made_even_after_identical_failures(tree):
    tree.add("a", "exec echo >> $env(HARD_STATE)/n; pass a; if {[file size $env(HARD_STATE)/n] < 4} {fail b}")
    assert "Flaky Tests (passed after retry) (1)" in tree.gnu()


def test_one_by_one_logs_and_timing(tree):
    tree.add("flakes", ONCE + "pass a; if {$first} {fail b}")
    tree.add("slow", "after 1500; pass a")
    tree.add("fails", "fail a")
    tree.gnu("--timing", "--max-failed-retries", 1, exit=1)
    logs = tree.suite / "one_by_one_logs/GCC"
    assert "FAIL: gdb.t/flakes.exp: b" in (logs / "fail/gdb.t/flakes.log").read_text()
    status = dict(
        line.split(": ") for line in (logs / "pass/gdb.t/flakes.retry-1.status").read_text().splitlines()
    )
    assert float(status.pop("duration_seconds")) > 0
    assert status == {
        "test": "gdb.t/flakes.exp",
        "compiler": "GCC",
        "iteration": "2",
        "retry_number": "1",
        "status": "PASS",
        "wall_clock_timeout": "False",
    }
    timing = (tree.suite / "rocgdb_timing.log").read_text().splitlines()
    first, *timed, last = (line.split() for line in timing)
    assert (first[-1], last[-1]) == ("gdb.t", "gdb.t/fails.exp")
    assert {line[-1] for line in timed} == {"gdb.t/slow.exp", "gdb.t/flakes.exp"}
    seconds = [float(line[0].rstrip("s")) for line in timed]
    assert seconds[0] >= max(1.5, seconds[1])
    assert "N/A" in timing[-1]


def test_the_sanity_check_runs_before_each_file(tree):
    for name in "abc":
        tree.add(name, "exec touch $env(HARD_STATE)/sick; pass a")
    output = tree.gnu(
        "--one-by-one", "--sanity-check", env={"DEJAROC_GPU_PROBE": 'test ! -e "$HARD_STATE/sick"'}, exit=1
    )
    assert "System has become unreliable" in output
    assert sorted(tree.report().statuses().values()) == ["not-run", "not-run", "passed"]
    assert (tree.suite / "one_by_one_logs/dmesg.log").exists()


def test_emulation(tree):
    script(
        tree.rocm / "bin/mirage",
        'echo "$1 $2 $3" >> "$HARD_STATE/calls"; [ "$1" = cleanup ] || { shift 4; exec "$@"; }',
    )
    tree.add("gdb.rocm/a", 'set limit $timeout; load_lib rocm.exp; with_rocm_gpu_lock {pass "limit $limit"}')
    tree.amd("--emulate", "gfx950", "--gpu-tests", "--toolchain", "gnu")
    assert (tree.state / "calls").read_text() == "run --profile mi350x\ncleanup  \n"
    assert "limit 600" in (tree.suite / "gdb.sum").read_text()

    info = tree.rocm / "share/therock/dist_info.json"
    info.parent.mkdir(parents=True)
    info.write_text('{"dist_amdgpu_targets": "gfx1100;gfx942, gfx90a"}')
    assert "was built for gfx1100, gfx942, gfx90a" in tree.amd("--emulate", "mi350", "--gpu-tests", exit=1)
    tree.amd("--emulate", "MI300", "--gpu-tests", "--toolchain", "gnu", "--parallel")


def test_options_appended_to_a_fixed_line_replace_its_own(tree):
    tree.add("a", "pass a")
    tree.add("b", "fail b")
    output = tree.amd("--toolchain", "llvm", "--tests", "gdb.t", "--tool", "gnu", "--tests", "gdb.t/a.exp")
    assert "GCC: PASS" in output and "LLVM" not in output


def test_further_keys_of_an_ignore_list_are_passed_over_and_kept(tree):
    tree.add("a", "fail a")
    tree.ignore(Generic=[], _comment=["see the ticket"], Clang=["gdb.t/a.exp"])
    output = tree.gnu("--max-failed-retries", "0", exit=1)
    assert 'the files under "Clang" are not ignored' in output and "_comment" not in output
    listed = tree.rocm / "tests/rocgdb/rocgdb_ignore_list.json"
    tree.call("xfail", "add", "gdb.t/a.exp", "--kind", "any", "--reason", "r", "--xfail", listed)
    assert json.loads(listed.read_text())["_comment"] == ["see the ticket"]
    tree.gnu()


@pytest.mark.parametrize(("check_type", "longest"), [("check", 10), ("check-read1", 1)])
def test_read1_really_shortens_reads(tree, gdb_suite, check_type, longest):
    shutil.copy(gdb_suite / "lib/read1.c", tree.suite / "lib")
    tree.add(
        "reads",
        'spawn printf 0123456789; after 1000; expect -re .+; pass "read [string length $expect_out(buffer)]"',
    )
    tree.gnu("--check-type", check_type)
    assert f"reads.exp: read {longest}\n" in (tree.suite / "gdb.sum").read_text()


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        ("--bogus", 2, "--bogus"),
        ("--gpu-tests --cpu-tests", 2, "--gpu-tests cannot be combined with --cpu-tests"),
        ("-j4", 2, "--jobs needs --parallel"),
        ("--parallel -j 2 -f 0.5", 2, "--jobs cannot be combined with --fraction"),
        ("--parallel -f 1.5", 2, "above 0 and up to 1"),
        ("--parallel --timing", 2, "cannot be combined"),
        ("--sanity-check", 2, "needs --one-by-one"),
        ("--toolchain icc", 2, "gnu and llvm"),
        ("--check-type quick", 2, "check-read1"),
        ("--emulate voodoo", 2, "mi300x"),
        ("--tests gdb.t/none.exp", 1, "names no test file"),
        ("--ignore-list-file none.json", 1, "cannot read none.json"),
        ("--rocgdb-bin /none", 1, "/none is missing"),
    ],
)
def test_bad_flags_and_set_up_errors(tree, args, code, message):
    tree.add("a", "pass a")
    assert message in tree.amd(*args.split(), exit=code)


AGENT = """
import os, resource, sys, time
assert resource.getrlimit(resource.RLIMIT_CORE)[0] == 0 and os.path.exists(sys.argv[1] + "/rocm-debug-agent-test")
with open(os.environ["HARD_STATE"] + "/attempts", "a+") as attempts:
    attempts.write("x")
    how = os.environ["PLAN"].split()[attempts.tell() - 1]
second = "FAIL" if how == "fail" else "PASS"
with open(sys.argv[1] + "/run-test.log", "w") as log:
    log.write(f"PASS: 0: baseline [unset]\\nPattern NOT found in {how}\\n{second}: 1: trap [unset]\\n")
print("PASS: 0: baseline [unset]")
if how == "hang":
    time.sleep(300)
if how == "quit":
    sys.exit(0)
print(f"{second}: 1: trap [unset]\\nUNSUPPORTED: 2: save [unset]\\n\\nPASS:        2\\nFAIL:        0\\nUNSUPPORTED: 1")
print(f"OVERALL: {second}")
sys.exit(how != "pass")
"""


def agent(tree, plan, *args, exit):
    directory = tree.rocm / "tests/rocm-debug-agent"
    script(directory / "rocm-debug-agent-test", "")
    (directory / "run-test.py").write_text(AGENT)
    return tree.call(
        "--retry-delay", 0, *args, program="test_rocr-debug-agent", env={"PLAN": plan}, exit=exit
    )


def test_the_agents_flakes_are_named_and_each_log_is_kept(tree):
    output = agent(tree, "fail fail pass", exit=0)
    assert "Flaky Tests (passed after retry) (1):\n      1: trap [unset]\n" in output
    job = tree.report().job("run-test", "agent")
    assert job["checks"] == {"PASS": 2, "UNSUPPORTED": 1}
    assert job["cleared_failures"][0]["detail"] == "Pattern NOT found in fail"
    assert "NOT found in fail" in (tree.latest / job["attempts"][0]["log"]).read_text()


@pytest.mark.parametrize(
    ("plan", "kind"), [("fail", "wrong"), ("hang", "unfinished"), ("quit", "unfinished"), ("lie", "error")]
)
def test_the_agent_fails_unless_it_ran_to_a_clean_end(tree, plan, kind):
    limit = ("--file-timeout", 3) if plan == "hang" else ()
    assert "[X] OVERALL STATUS: FAIL" in agent(tree, plan, "--max-retries", 1, *limit, exit=1)
    assert [f["kind"] for f in tree.report().job("run-test", "agent")["failures"]] == [kind]


def test_the_run_can_be_uploaded(tree):
    tree.add("passes", "pass a")
    server = Server(tree)
    tree.gnu("--upload", server.url, env=WITH_TOKEN)
    assert server.api("runs/latest")["verdict"] == "pass"
