"""The driver of tests/gpu_like is as awkward as it claims, and what only it can show."""

import json
import signal

import pytest

from harness import PYTHON, app, capture, inspect, on, replay, run, statuses, tool
from inspecting import python_on
from judges import PRELUDE

ORDEAL = app("ordeal")
HABITS = """
import time
def read(buffer):
    cl.enqueue_copy(queue, into := numpy.zeros(64, "int32"), buffer)
    return into
assert len({read(cl.Buffer(context, 0, 256)).tobytes() for _ in range(3)}) == 3, "garbage"

host = numpy.zeros(64, "int32")
buffer = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
launch = kernel(queue, (64,), None, buffer)
time.sleep(0.5)
assert launch.command_execution_status > cl.command_execution_status.RUNNING, "no submission before a flush"
assert read(buffer).all() and not host.any(), "memory of its own"
assert cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, (64,), "int32")[0].all() and host.all()
"""


def test_its_habits_and_its_bus(tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int* x) { x[get_global_id(0)] = 1; }")
    run(PYTHON, "-c", PRELUDE + HABITS, tmp_path / "k.cl",
        env=python_on("gpu_like", GPU_LIKE_BUS=str(tmp_path / "bus")))
    assert json.loads((tmp_path / "bus").read_text()) == {"to_device": 256, "to_host": 5 * 256}


def test_a_snapshot_reads_unchanged_inputs_once(tmp_path):
    capture(tmp_path / "c", ORDEAL, "finish", 10, env={**on("gpu_like"), "GPU_LIKE_BUS": str(tmp_path / "bus")})
    buffer, word = 512, 4
    assert json.loads((tmp_path / "bus").read_text()) == {"to_device": buffer, "to_host": (1 + 10) * buffer + word}


@pytest.mark.parametrize("door", ["layer", "icd"])
def test_launches_by_an_unknown_call_are_counted(tmp_path, door):
    done = capture(tmp_path / "c", ORDEAL, "unknown_launch", 3, env=on("gpu_like", door=door))
    counted = "3 launches not recorded: clcapture does not know clEnqueueKernelTEST"
    assert counted in done.stderr and counted in run(tool("clinspect"), tmp_path / "c").stderr
    assert replay(tmp_path / "c", "--no-bench", env=on("pocl7"), status=3)["unchecked"] == [f"process 0: {counted}"]
    run(tool("clinspect"), "diff", tmp_path / "c", tmp_path / "c", status=2)


def test_looking_a_function_up_changes_nothing(tmp_path):
    capture(tmp_path / "c", ORDEAL, "look_up_then_segfault", 1, env=on("gpu_like"), status=128 + signal.SIGSEGV)
    assert statuses(tmp_path / "c", env=on("pocl7"), status=1) == ["exact", "crashed"]


def test_a_drifting_clock_is_put_right(tmp_path):
    capture(tmp_path / "c", ORDEAL, "slow", 20, flags=["--snapshot", "none", "--trace-api"], env=on("gpu_like"))
    assert len(inspect("launches", tmp_path / "c")["launches"]) == 20
    events = json.loads(run(tool("clinspect"), "export", tmp_path / "c", "--format", "trace", "-o", "-").stdout)
    slices = sorted((each for each in events["traceEvents"] if each.get("cat") in ("kernel", "api")),
                    key=lambda each: each["ts"])
    kernels, launches, reads = ([each for each in slices if each["name"] == name]
                                for name in ("count", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"))
    assert len(kernels) == len(launches) == len(reads) == 20
    for kernel, launch, read in zip(kernels, launches, reads):
        assert launch["ts"] <= kernel["ts"] and kernel["ts"] + kernel["dur"] <= read["ts"] + read["dur"]
