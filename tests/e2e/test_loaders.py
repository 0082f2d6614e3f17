"""A process closes its loader and opens it again, or holds several."""

import shutil

import pytest

from harness import BUILD, NVIDIA_LOADER, app, capture, inspect, on, replay, require, run, statuses, tool

LOADERS = app("loaders")
SYSTEM = "libOpenCL.so.1"
LAYER = str(BUILD / "lib/libclcapture.so")


@pytest.fixture
def libraries(tmp_path):
    (system,) = [line.split()[2] for line in run("ldd", app("ordeal")).stdout.splitlines() if SYSTEM in line]
    return {"system": SYSTEM, "nvidia": require(NVIDIA_LOADER / SYSTEM),
            "wheel": shutil.copy(system, tmp_path / "libOpenCL-1ef0e16e.so.1.0.0")}


def assert_whole(folder, launches):
    assert statuses(folder) == ["exact"] * launches
    assert inspect("summary", folder)["complete"] is True


@pytest.mark.parametrize("steps, launches", [
    ("system close " * 12, 12), ("probe system close system", 1), ("system wheel system", 3),
    ("wheel close system close wheel", 3), ("wheel nvidia close wheel nvidia", 4)],
    ids=["reopened", "probed", "two", "in turns", "one without a door"])
def test_every_launch_is_recorded(tmp_path, libraries, steps, launches):
    capture(tmp_path / "c", LOADERS, *[libraries.get(step, step) for step in steps.split()])
    assert_whole(tmp_path / "c", launches)


def test_a_loader_without_layers_is_opened_again(tmp_path):
    capture(tmp_path / "c", LOADERS, *[SYSTEM, "close"] * 3, env=on("pocl", door="icd"))
    assert_whole(tmp_path / "c", 3)


@pytest.mark.parametrize("steps", ["wheel nvidia wheel nvidia", "nvidia wheel nvidia wheel"])
def test_loaders_of_both_doors_record_each_launch_once(tmp_path, libraries, steps):
    capture(tmp_path / "c", LOADERS, *map(libraries.get, steps.split()), env={**on("pocl"), "OCL_ICD_FILENAMES": LAYER},
            flags=["--trace-api"])
    assert_whole(tmp_path / "c", 4)
    calls = {call["name"]: call["calls"] for call in inspect("summary", tmp_path / "c")["api_calls"]}
    assert (calls["clEnqueueTask"], calls["clEnqueueReadBuffer"]) == (4, 4)


def test_a_loader_with_no_door_that_came_first_makes_the_capture_incomplete(tmp_path, libraries):
    done = capture(tmp_path / "c", LOADERS, libraries["nvidia"], libraries["wheel"])
    assert "launches may be missing" in done.stderr and f"OCL_ICD_FILENAMES={LAYER}" in done.stderr
    assert inspect("summary", tmp_path / "c")["complete"] is False
    assert str(NVIDIA_LOADER) in replay(tmp_path / "c", "--no-bench", status=3)["unchecked"][0]
    assert "missed launches" in run(tool("clinspect"), "diff", tmp_path / "c", tmp_path / "c", status=2).stderr
