"""What keeps cost in step with the work loses nothing. The times are measured by ./dev bench."""

import json
import re

import pytest

from harness import app, capture, inspect, on, run, statuses, tool
from pools import assert_pool_is_whole

GROWTH = app("growth")
MIB = 1 << 20


def size_of(folder, names="*"):
    return sum(path.stat().st_size for path in folder.rglob(names) if path.is_file())


@pytest.mark.parametrize("driver", ["pocl", "gpu_like"])
@pytest.mark.parametrize("shape", ["pending", "live_queues", "dropped_queues"])
def test_every_command_of_many_is_timed(tmp_path, shape, driver):
    capture(tmp_path / "c", GROWTH, shape, 500, flags=[], env=on(driver))
    assert [launch["state"] for launch in inspect("launches", tmp_path / "c")["launches"]] == ["complete"] * 500
    assert set(statuses(tmp_path / "c")) <= {"exact", "unverified" if shape == "pending" else "exact"}


def test_what_the_application_has_waited_for_is_in_the_capture(tmp_path):
    capture(tmp_path / "c", GROWTH, "abrupt", 200)
    assert statuses(tmp_path / "c", status=None) == ["exact"] * 200
    assert {launch["state"] for launch in inspect("launches", tmp_path / "c")["launches"]} == {"complete"}


def test_released_queues_keep_their_properties(tmp_path):
    run(GROWTH, "released", 20)
    capture(tmp_path / "c", GROWTH, "released", 20, flags=["--snapshot", "none"])


def test_a_pool_is_listed_by_what_changed(tmp_path):
    capture(tmp_path / "c", GROWTH, "pool", 100, 32)
    whole_lists = 100 * 512 * 32
    assert size_of(tmp_path / "c", "journal") < whole_lists / 5
    assert_pool_is_whole(tmp_path / "c", 100, 32, tmp_path)


def test_a_trimmed_pool_needs_no_list_that_was_left_out(tmp_path):
    capture(tmp_path / "c", GROWTH, "pool", 20, 8)
    run(tool("clinspect"), "trim", tmp_path / "c", "--launches", "17-19", "-o", tmp_path / "t")
    assert inspect("check", tmp_path / "t")["intact"] and statuses(tmp_path / "t") == ["exact"] * 3


@pytest.mark.parametrize("driver", ["gpu_like", "gpu_like_intel"])
def test_only_changed_chunks_cross_the_bus(tmp_path, driver):
    capture(tmp_path / "c", GROWTH, "pool", 40, 16, env={**on(driver), "GPU_LIKE_BUS": str(tmp_path / "bus")})
    assert json.loads((tmp_path / "bus").read_text())["to_host"] < (2 + 39 * 0.02) * 16 * MIB
    assert_pool_is_whole(tmp_path / "c", 40, 16, tmp_path)
    summary = inspect("summary", tmp_path / "c")
    assert [kernel["name"] for kernel in summary["kernels"]] == ["count"] and len(summary["programs"]) == 1


@pytest.mark.parametrize("fault", ["-Dz=w", "-Dprints=key"], ids=["wrong sums", "no build"])
def test_a_device_that_cannot_hash_is_copied_from(tmp_path, fault):
    env = {**on("gpu_like"), "POCL_EXTRA_BUILD_FLAGS": fault, "GPU_LIKE_BUS": str(tmp_path / "bus")}
    capture(tmp_path / "c", GROWTH, "pool", 10, 16, env=env)
    assert json.loads((tmp_path / "bus").read_text())["to_host"] > 10 * 16 * MIB
    assert_pool_is_whole(tmp_path / "c", 10, 16, tmp_path)


def test_the_size_limit_counts_lists_of_chunks(tmp_path):
    done = capture(tmp_path / "c", GROWTH, "usm", 2000, 100, flags=["--snapshot", "all", "--max-size", "1M"],
                   env=on("intel"))
    assert "--max-size" in done.stderr
    definitions = 2000 * 200
    assert size_of(tmp_path / "c") < MIB + definitions
    assert inspect("check", tmp_path / "c")["intact"]


@pytest.mark.parametrize("driver", ["intel", "gpu_like_intel"])
def test_many_allocations_within_reach_replay(tmp_path, driver):
    capture(tmp_path / "c", GROWTH, "usm", 3000, 3, env=on(driver))
    assert statuses(tmp_path / "c", env=on("intel")) == ["exact"] * 3


def test_programs_that_are_parsed_together_keep_their_own_types(tmp_path):
    capture(tmp_path / "c", GROWTH, "programs", 20, flags=["--snapshot", "none"], env=on("oclgrind"))

    def names(cache):
        launches = inspect("launches", tmp_path / "c", env={"XDG_CACHE_HOME": str(cache)})["launches"]
        return [launch["args"][0]["name"] for launch in launches]

    expected = [f"p{index}" for index in range(20)]
    assert names(tmp_path / "my cache") == expected
    kept = sorted((tmp_path / "my cache/clcapture/types").iterdir())
    kept[0].write_bytes(b"")
    kept[1].write_bytes(kept[2].read_bytes())
    kept[3].write_bytes(re.sub(rb"p\d", b"xx", kept[3].read_bytes()))
    assert names(tmp_path / "my cache") == expected
    assert names("/dev/null/no folder") == expected


def test_the_closing_lines_count_launches_that_they_do_not_read(tmp_path):
    said = capture(tmp_path / "c", GROWTH, "among", 30_000, 3, flags=["--snapshot", "all", "--kernel", "rare"]).stderr
    assert "30,003 launches, 3 snapshots" in said and "30,000 launches without a snapshot" in said
    journal = next(tmp_path.glob("c/processes/*/journal")).read_bytes()
    index_place = 10
    assert journal[-9] == index_place
    assert inspect("check", tmp_path / "c") == {"intact": True, "complete": True, "findings": []}
