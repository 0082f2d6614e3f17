"""Drivers with the chosen habits of tests/gpu_like do not notice the layer, nor mislead it."""

import pytest

from harness import app, capture, inspect, on, run, statuses

PARTNERS = app("partners")
INTEL, AMD = "Intel(R) OpenCL Graphics", "AMD Accelerated Parallel Processing"
UNKNOWN = "a driver that no table lists"
TIMING_ONLY = ["--snapshot", "none"]


def driver(platform, habits):
    return {**on("gpu_like"), "GPU_LIKE_PLATFORM": platform, "GPU_LIKE_HABITS": habits}


def captured(folder, *scene, env, flags=TIMING_ONLY):
    done = capture(folder, PARTNERS, *scene, flags=flags, env=env, timeout=120)
    assert done.stdout.endswith("right\n")
    return done


def launches(folder):
    return inspect("launches", folder)["launches"]


# A query on the application's thread would wait for a kernel that waits for that thread.
@pytest.mark.parametrize("platform", [INTEL, UNKNOWN])
def test_no_call_waits_for_a_query(tmp_path, platform):
    captured(tmp_path / "c", "ended_ahead_of_polling", 600, env=driver(platform, "draining_queries"))
    assert [(each["state"], each["device_ns"] is not None) for each in launches(tmp_path / "c")] == [
        ("complete", True)] * 603


def test_no_query_enqueues_a_marker(tmp_path):
    done = captured(tmp_path / "c", "ended_ahead_of_polling", 600, env=driver(AMD, "query_markers"))
    assert "marker" not in done.stderr
    assert [each["state"] for each in launches(tmp_path / "c")] == ["complete"] * 603
    assert "enqueued a marker" in run(PARTNERS, "ask_only", env=driver(AMD, "query_markers")).stderr


@pytest.mark.parametrize("platform, habits, flags", [
    (AMD, "unheld_queues,waiting_release", TIMING_ONLY), ("clvk", "unheld_queues", TIMING_ONLY),
    (UNKNOWN, "unheld_queues", ["--launches", 1])])
def test_no_event_is_used_once_its_queue_is_gone(tmp_path, platform, habits, flags):
    said = captured(tmp_path / "c", "release_busy_queue", env=driver(platform, habits), flags=flags).stderr
    assert "whose queue is gone" not in said and "a queue is gone" in said
    assert platform != AMD or said.index("a queue is gone") < said.index("released")
    assert [each["device_ns"] is not None for each in launches(tmp_path / "c")] == [True] * 2


def test_the_times_of_a_batch_are_no_kernels_own(tmp_path):
    said = captured(tmp_path / "c", "batches", 3, env=driver("clvk", "batch_times")).stderr
    assert "CLVK_MAX_CMD_BATCH_SIZE=1" in said
    assert [(each["state"], each["device_ns"] is not None) for each in launches(tmp_path / "c")] == [
        *[("complete", False)] * 3, ("complete", True)]


def test_a_queued_snapshot_waits_before_it_uses_what_was_read(tmp_path):
    captured(tmp_path / "c", "ask_only", env=driver(UNKNOWN, "late_reads"), flags=[])
    assert statuses(tmp_path / "c", env=on("pocl7")) == ["exact"]


def test_poison_allocates_nothing_on_a_device_that_is_not_used(tmp_path):
    env = {**driver(AMD, "allocation_on_use"), "POCL_DEVICES": "pthread pthread"}
    done = captured(tmp_path / "c", "second_device_only", env=env, flags=["--poison"])
    assert done.stdout.startswith("bfbfbfc0 bfbfbfbf 7 bfbfbfbf\n") and "first device" not in done.stderr
