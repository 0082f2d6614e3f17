"""Replay on a device that fails as a GPU does: for good, late, for lack of memory, or without letting go."""

import pytest

import harness
from judges import capture_script
from replay_support import clreplay

# x[0] is the last float under 1, so moving it by one ULP leads past a table of 256.
SOURCE = """
kernel void lookup(global int* fault, global const float* x, global float* out) {
  int i = get_global_id(0);
  if ((int)(x[i] * 256) > 255 FAULTS) *fault = 1;
  out[i] = i == 1 ? NOISE : x[i];
}
kernel void later(global int* fault, global float* out) { out[get_global_id(0)] = 1; }
"""
PREAMBLE = "#ifndef NOISE\n#define NOISE 0\n#endif\n#ifndef FAULTS\n#define FAULTS\n#endif"
SCRIPT = """
x = numpy.full(64, numpy.nextafter(numpy.float32(1), numpy.float32(0)))
fault, out = upload(numpy.zeros(1, "int32")), upload(numpy.zeros(64, "float32"))
cl.Kernel(program, "lookup")(queue, (64,), (32,), fault, upload(x), out)
cl.Kernel(program, "later")(queue, (64,), (32,), fault, out)
"""


@pytest.fixture(scope="module", name="capture")
def capture_fixture(tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("faults") / "capture", PREAMBLE + SOURCE, SCRIPT)


def failing(how, **variables):
    return {**harness.on("faulty"), "FAULTY_DEVICE": how, **variables}


@pytest.mark.parametrize("how", ["fault", "late_fault"])
def test_a_fault_costs_only_its_own_launch(capture, how):
    first, second = harness.replay(capture, "--no-bench", "--options=-DFAULTS=+1||1", env=failing(how),
                                   status=1)["results"]
    assert (first["status"], second["status"]) == ("crashed", "exact") and "CL_OUT_OF_RESOURCES" in first["reason"]


@pytest.mark.parametrize("how", ["fault", "late_fault"])
def test_a_fault_on_moved_inputs_leaves_the_verdict_on_the_captured_ones(capture, how):
    first, second = harness.replay(capture, "--no-bench", "--options=-DNOISE=1e-8f", env=failing(how),
                                   status=1)["results"]
    assert (first["status"], second["status"]) == ("mismatch", "exact")
    assert "rounding could not be measured" in first["reason"]


def test_a_lack_of_memory_is_not_blamed_on_the_work_group(capture):
    reason = harness.replay(capture, "--no-bench", env=failing("no_memory"), status=3)["results"][0]["reason"]
    assert "lacks memory" in reason and "516 B" in reason and "--local" not in reason


def test_a_worker_that_outlasts_its_kill_is_left_behind(capture, tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    done = clreplay(capture, "--no-bench", "--launches", 1, "--timeout", 0.2, status=1, timeout=100,
                    env=failing("stuck", FAULTY_HOLD=str(hold)))
    if not hold.exists():
        pytest.skip("this system lets no process trace another, which stands in for a GPU's kernel driver")
    hold.unlink()
    assert "1 timeout" in done.stdout and "has not left the driver" in done.stderr
