"""clreplay --reduce makes a small reproducer that still tells the right device from the wrong one."""

import json
import os
import re
import shutil
import signal
import subprocess
import time

import numpy
import pytest

import harness
from judges import capture_script, run_reproducer
from replay_support import clreplay
from zoo import ZOO

SOURCE = """// A comment that says nothing.
#define SCALE 3
#define UNUSED_MACRO 17
typedef struct { int a, b; } Unused;
int unused_function(Unused u) { return u.a + UNUSED_MACRO; }
#if SCALE > 5
#error not this branch
#endif
int scaled(int v) { return v * SCALE; }
kernel void k(global int* out, global const int* in, global const int* spare, int n) {
  int i = get_global_id(0);
  int noise = in[(i + 1) % n] / 7;
  if (noise < 0) out[i] = spare[i];
  if (i < n) out[i] = scaled(in[i]) >> 12;
}
kernel void other(global int* out) { out[0] = 1; }
"""
# Only work-item 700 meets the fault.
SCRIPT = """
numbers = numpy.arange(1024, dtype="int32")
numbers[700] = 4242
program.k(queue, (1024,), (16,), upload(0 * numbers), upload(numbers), upload(numbers.repeat(64)), numpy.int32(1024))
"""
FAULT = r">>\s*12", ">> 13"


pytestmark = harness.needs_oclgrind


@pytest.fixture(scope="module", name="capture")
def capture_fixture(tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("reduce") / "capture", SOURCE, SCRIPT)


def without_cvise(folder, env):
    """The linker is for PoCL."""
    (folder / "bin").mkdir()
    (folder / "bin/ld").symlink_to(shutil.which("ld"))
    return {**env, "PATH": str(folder / "bin")}


def reduced(capture, folder, env, *flags):
    return harness.replay(capture, "--device", "faulty", "--reduce", folder, *flags, env=env, status=1,
                          timeout=1200)["reduction"]


def assert_tells_the_devices_apart(folder, env):
    assert "PASSED" in run_reproducer("c", folder).stdout
    assert "FAILED" in harness.run(folder / "a.out", "faulty", env=env, status=1).stdout
    checked = harness.run("oclgrind", "--data-races", "--uninitialized", folder / "a.out")
    assert "PASSED" in checked.stdout and "Kernel: " not in checked.stderr  # as each of its reports has


def test_without_cvise_it_does_the_rest_and_says_so(capture, tmp_path):
    env = harness.miscompiling(*FAULT, "pocl")
    folder = tmp_path / "bug report"
    result = reduced(capture, folder, without_cvise(tmp_path, env))
    assert result["before"]["data_bytes"] == 66 * 4096 and result["before"]["work_items"] == 1024
    assert (result["after"]["data_bytes"], result["after"]["work_items"]) == (8, 1)
    assert any("C-Vise" in remark for remark in result["remarks"])
    assert numpy.fromfile(folder / "data/arg1.before.bin", "int32").tolist() == [4242]
    assert numpy.fromfile(folder / "data/arg0.after.bin", "int32").tolist() == [4242 * 3 >> 12]
    source = (folder / "kernel.cl").read_text()
    assert "scaled" in source and not re.search("(?i)unused|comment|other|noise|spare|#if|#error", source)
    assert result["cause"] == "optimizer"
    assert "wrong on  faulty" in (folder / "README.txt").read_text()
    assert_tells_the_devices_apart(folder, env)


@harness.full_only
def test_cvise_goes_on_inside_statements(capture, tmp_path):
    env = harness.miscompiling(*FAULT, "pocl")
    result = reduced(capture, tmp_path / "bug", env)
    assert result["remarks"] == [] and result["after"]["lines"] <= 8
    assert "SCALE" not in (tmp_path / "bug/kernel.cl").read_text()
    assert_tells_the_devices_apart(tmp_path / "bug", env)


@harness.full_only
def test_a_compiler_crash_is_reduced(capture, tmp_path):
    env = {**harness.on("faulty", "pocl"), "FAULTY_CRASHES": r"%\s*n"}
    result = reduced(capture, tmp_path / "bug", env, "--time-limit", 120)
    assert "SIGABRT while building" in result["reason"] and result["after"]["code_bytes"] < 200
    run_reproducer("c", tmp_path / "bug", status=None)
    harness.run(tmp_path / "bug/a.out", "faulty", env=env, status=-signal.SIGABRT)


@harness.full_only
def test_ctrl_c_in_cvise_leaves_the_best_so_far_and_no_process(capture, tmp_path):
    env = harness.miscompiling(*FAULT, "pocl")
    (tmp_path / "tmp").mkdir()
    command = [harness.tool("clreplay"), capture, "--device", "faulty", "--reduce", tmp_path / "bug", "--json"]
    with subprocess.Popen(command, env=harness.environment({**env, "TMPDIR": str(tmp_path / "tmp")}), text=True,
                          stdout=subprocess.PIPE, start_new_session=True) as process:
        while not list((tmp_path / "tmp").glob("*/cvise*")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
        for _ in range(2):  # as an impatient user would
            os.killpg(process.pid, signal.SIGINT)
            time.sleep(0.2)
        result = json.loads(process.communicate(timeout=60)[0])["reduction"]
    assert result["interrupted"] and result["after"]["work_items"] == 1
    assert list((tmp_path / "tmp").iterdir()) == []
    harness.run("pgrep", "-f", tmp_path / "tmp", status=1)
    assert_tells_the_devices_apart(tmp_path / "bug", env)


def test_the_time_limit_ends_it_with_a_reproducer(capture, tmp_path):
    env = harness.miscompiling(*FAULT, "pocl")
    result = reduced(capture, tmp_path / "bug", env, "--time-limit", "0.01")
    assert result["after"] == result["before"] and any("--time-limit" in remark for remark in result["remarks"])
    assert_tells_the_devices_apart(tmp_path / "bug", env)


def test_a_kernel_with_a_fault_of_its_own_is_refused(tmp_path):
    fault = ZOO["missing_barrier"]
    done = clreplay(fault.capture(tmp_path), "--device", "intel", "--reference", "portable", "--reduce",
                    tmp_path / "bug",
                    env=fault.environment(), status=2)
    assert "fault of its own" in done.stderr and "race at line 3" in done.stderr and not (tmp_path / "bug").exists()


@harness.full_only
def test_a_difference_that_opencl_allows_is_not_blamed_on_the_driver(tmp_path):
    fault = ZOO["native_rsqrt"]
    result = harness.replay(fault.capture(tmp_path), "--device", "intel", "--rtol", "1e-5", "--reduce",
                            tmp_path / "bug", status=1,
                            env=without_cvise(tmp_path, fault.environment()))["reduction"]
    assert result["cause"] == "approximate_math" and any("not be a driver bug" in each for each in result["remarks"])


@harness.full_only
def test_a_rule_stays_with_its_argument_when_parameters_go(tmp_path):
    source = """kernel void k(global int* unused, global int* noisy, global int* out) {
                  noisy[0] = 4096 >> 12; out[0] = 8192 >> 12; }"""
    capture = capture_script(tmp_path / "capture", source,
                             "kernel(queue, (1,), None, *[upload(numpy.zeros(4, 'int32')) for _ in range(3)])")
    (tmp_path / "rules.toml").write_text("[[rule]]\nargument = 1\nignore = true\n")
    env = without_cvise(tmp_path, harness.miscompiling(*FAULT, "pocl"))
    result = reduced(capture, tmp_path / "bug", env, "--rules", tmp_path / "rules.toml")
    assert result["reason"].startswith("argument 'out':") and "noisy" not in (tmp_path / "bug/kernel.cl").read_text()


def test_wrong_calls_write_nothing(capture, tmp_path):
    (tmp_path / "used").mkdir()
    (tmp_path / "used/mine").write_text("kept")
    for flags, message in [(["--reduce", tmp_path / "used"], "is in use"),
                           (["--reduce", tmp_path / "new"], "nothing to reduce"),
                           (["--reduce", capture / "programs/x"], "part of the capture"),
                           (["--reduce", tmp_path / "new", "--options", "-w"], "cannot be used with"),
                           (["--time-limit", 5], "needs --reduce")]:
        assert message in clreplay(capture, *flags, status=2).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["used", "mine"]


def test_a_division_by_zero_is_not_reduced_into_a_bug_report(tmp_path):
    fault = ZOO["division_by_zero"]
    done = clreplay(fault.capture(tmp_path), *fault.replay_flags(tmp_path), "--reduce", tmp_path / "bug",
                    env=fault.environment(), status=2)
    assert "a fault of its own" in done.stderr and "overflow at line 3" in done.stderr
