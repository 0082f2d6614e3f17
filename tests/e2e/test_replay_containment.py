"""Whatever a kernel does, it costs clreplay one launch."""

import pathlib
import signal
import subprocess
import time

import pytest

import harness
from replay_support import capture_kernels, clreplay

SOURCE = r"""
kernel void first(volatile global int* x) {
#if defined(HANG)
  while (x[0] >= 0) {}
#elif CRASH
  *(volatile global int*)(size_t)x[8] = 1;
#elif defined(TALK)
  if (get_global_id(0) == 0) printf("} not JSON \033[2J\n");
#endif
  x[get_global_id(0)] *= 2;
}
kernel void second(global int* x) { x[get_global_id(0)] += 1; }
"""


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    return capture_kernels(tmp_path_factory.mktemp("two"), SOURCE, "second", "first", "second")


@pytest.mark.parametrize("driver", ["pocl", "intel", "oclgrind"])
def test_a_hung_kernel_times_out_and_the_next_runs(capture, driver):
    flags = ["--options", "-DHANG", "--timeout", 0.5]
    statuses = harness.statuses(capture, *flags, env=harness.on(driver), status=1)
    assert statuses == ["exact", "timeout", "exact"]


def test_a_crash_names_its_signal_and_the_next_runs(capture):
    results = harness.replay(capture, "--options", "-DCRASH", "--repeat", 1, status=1)["results"]
    assert [each["status"] for each in results] == ["exact", "crashed", "exact"]
    assert "SIGSEGV" in results[1]["reason"]


def test_the_launch_that_killed_the_application_crashes_again(tmp_path):
    capture = capture_kernels(tmp_path, SOURCE, "second", "first", options="-DCRASH",
                              status=128 + signal.SIGSEGV)
    assert harness.statuses(capture, status=1) == ["exact", "crashed"]
    cured = harness.replay(capture, "--options", "-DCRASH=0", "--kernel", "first", "--no-bench", status=3)
    assert cured["results"][0]["status"] == "unverified" and "no outputs" in cured["results"][0]["reason"]


def test_printf_goes_to_stderr_once_and_as_text(capture):
    done = clreplay(capture, "--options", "-DTALK", "--repeat", 5, "--json")
    assert "not JSON" not in done.stdout and done.stdout.startswith("{")
    assert done.stderr.count("} not JSON \\x1b[2J") == 1


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_alive(pid):
    try:
        return ") Z " not in pathlib.Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_no_worker_outlives_clreplay(capture, tmp_path, number):
    command = [harness.tool("clreplay"), capture, "--options", "-DHANG", "--dump", tmp_path]
    with subprocess.Popen(command, env=harness.environment(),
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as parent:
        wait_for((tmp_path / "0/arg0.bin").exists)
        workers = pathlib.Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        parent.send_signal(number)
    assert workers and parent.returncode == -number
    wait_for(lambda: not any(is_alive(pid) for pid in workers))
