"""Threads that launch at once write to lanes of their own. No launch is lost, and none changes its place."""

import functools
import os
import random
import resource
import signal
import struct
import subprocess

import pytest

from harness import BUILD, app, capture, environment, inspect, on, run, statuses, tool

ORDEAL = app("ordeal")
KILLED = 137
BLOCK = 16 << 10


def steps(folder):
    return [launch["args"][-1]["value"] for launch in inspect("launches", folder)["launches"]]


def lanes_of(folder):
    return next(folder.glob("processes/*/lanes"), None)


def start(folder, *command, env, **options):
    layer = {"OPENCL_LAYERS": str(BUILD / "lib/libclcapture.so"), "CLCAPTURE_OUTPUT": str(folder),
             "CLCAPTURE_SNAPSHOT": "none"}
    return subprocess.Popen(list(map(str, command)), env=environment({**env, **layer}), **options)


def on_idle_driver(folder):
    """There, nearly all of the time is spent in the layer."""
    (folder / "idle.icd").write_text(f"{app('libidle_driver.so')}\n")
    return {"OCL_ICD_VENDORS": f"{folder}/"}


@pytest.mark.parametrize("driver", ["pocl", "intel"])
def test_launches_keep_their_order_among_snapshots_and_transfers(tmp_path, driver):
    capture(tmp_path / "c", ORDEAL, "relay", 5500, flags=[], env=on(driver))
    assert steps(tmp_path / "c") == list(range(5500)) and lanes_of(tmp_path / "c") is None
    assert {launch["state"] for launch in inspect("launches", tmp_path / "c")["launches"]} == {"complete"}
    assert inspect("check", tmp_path / "c") == {"intact": True, "complete": True, "findings": []}
    assert set(statuses(tmp_path / "c")) == {"exact"}


def test_a_kill_keeps_what_was_still_in_lanes(tmp_path):
    said = capture(tmp_path / "c", ORDEAL, "relay_and_die", 2900, flags=[], status=KILLED).stderr
    assert "2,900 launches" in said and steps(tmp_path / "c") == list(range(2900))
    assert {launch["state"] for launch in inspect("launches", tmp_path / "c")["launches"]} == {"complete"}
    assert inspect("check", tmp_path / "c")["intact"] and set(statuses(tmp_path / "c")) == {"exact"}
    lanes_of(tmp_path / "c").unlink()
    assert len(steps(tmp_path / "c")) < 2900


def test_lanes_are_read_while_their_process_lives(tmp_path):
    with start(tmp_path / "c", ORDEAL, "relay_and_stop", 900, env=on("pocl")) as application:
        try:
            os.waitpid(application.pid, os.WUNTRACED)
            assert lanes_of(tmp_path / "c") and steps(tmp_path / "c") == list(range(900))
        finally:
            application.kill()


@pytest.mark.parametrize("harm", ["flip", "cut", "length"])
def test_damage_to_a_lane_is_reported(tmp_path, harm):
    capture(tmp_path / "c", ORDEAL, "relay_and_die", 900, flags=["--snapshot", "none"], status=KILLED)
    lanes = bytearray(lanes_of(tmp_path / "c").read_bytes())
    used = next(at for at in range(0, len(lanes), BLOCK) if struct.unpack_from("<I", lanes, at)[0] > 0)
    if harm == "cut":
        del lanes[used + 20:]
    else:
        lanes[used + (22 if harm == "flip" else 3)] ^= 0x40
    lanes_of(tmp_path / "c").write_bytes(lanes)
    assert "launch log" in run(tool("clinspect"), "check", tmp_path / "c", status=1).stdout
    launches = inspect("launches", tmp_path / "c", status=None)["launches"]
    assert launches and all(launch["args"][-1]["value"] == launch["launch"] for launch in launches)


def test_without_room_for_lanes_the_journal_does_alone(tmp_path):
    room = 400 << 10
    capture(tmp_path / "c", ORDEAL, "relay_and_die", 900, flags=["--snapshot", "none"], status=KILLED,
            env=on("oclgrind"), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert lanes_of(tmp_path / "c") is None and steps(tmp_path / "c") == list(range(900))


@pytest.mark.parametrize("threads", [2, 20])
def test_a_kill_at_any_moment_leaves_each_threads_launches_whole(tmp_path, threads):
    for attempt in range(12):
        folder = tmp_path / str(attempt)
        lifetime = random.Random(attempt).randint(1, 6000)
        application = start(folder, app("launch_loop"), threads, 10**9, lifetime, env=on_idle_driver(tmp_path))
        assert application.wait() == -signal.SIGKILL and lanes_of(folder)
        assert inspect("check", folder) == {"intact": True, "complete": False, "findings": []}
        next_step = {}
        for number, launch in enumerate(inspect("launches", folder)["launches"]):
            assert (launch["launch"], launch["args"][1]["value"]) == (number, next_step.get(launch["queue"], 0))
            next_step[launch["queue"]] = launch["args"][1]["value"] + 1
        assert len(next_step) > 1


def test_a_journal_that_fills_up_leaves_no_gap(tmp_path):
    for room in range(540_000, 1_200_000, 11_000):
        folder = tmp_path / str(room)
        limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        assert start(folder, app("launch_loop"), 4, 40_000, env=on_idle_driver(tmp_path), preexec_fn=limit).wait() == 0
        assert inspect("check", folder) == {"intact": True, "complete": False, "findings": []}
