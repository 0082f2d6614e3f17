"""clreplay --chain, on consecutive snapshots and on captures made with --snapshot chain."""

import shutil

import pytest

import harness
import stepping
from replay_support import capture_kernels, clreplay, edited
from stepping import ALL, CHAIN, only_chain

STEPS_3_TO_5 = ["--step", "advance", "--steps", "3-5"]
MODES = pytest.mark.parametrize("mode", [CHAIN, ALL], ids=["chain", "all"])


@pytest.fixture(scope="module", params=[CHAIN, ALL], ids=["chain", "all"])
def steps(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps") / "c"
    stepping.capture(folder, [*STEPS_3_TO_5, *request.param])
    return folder


def edit(folder, old, new):
    return edited(folder, old, new, stepping.SOURCE)


def wrong(result):
    return {each["argument"]: each for each in result["differences"] if each["beyond_tolerance"]}


def test_steps_replay_on_every_driver(steps):
    results = harness.replay(steps, "--chain", "--device", "all", "--repeat", 2,
                             env=harness.on(*harness.DRIVERS))["results"]
    assert len(results) == len(harness.DRIVERS)
    for result in results:
        chain = result["chain"]
        assert (result["status"], result["launch"], chain["last_launch"], chain["read_backs"]) == ("exact", 11, 19, 3)
        assert chain["waits"] >= 3 and chain["final_ranges"] >= 3 and chain["inferred_bytes"] == 0
        assert chain["time"]["samples"] == 2 and chain["time"]["median_ns"] > 0 < chain["captured_ns"]


def test_an_edit_carries_through_copies_to_the_end(steps, tmp_path):
    flags = edit(tmp_path, "state[i] + forcing[i]", "state[i] + forcing[i] + (i == 100)")
    result = only_chain(steps, *flags, status=1)
    first = result["chain"]["first_difference"]
    assert (first["launch"], first["kernel"], first["argument"]) == (11, "advance", "next")
    # Each step adds 1 at 100, and then moves everything down by 8.
    for step, launch in enumerate([13, 16, 19]):
        total = wrong(result)[f"argument 'sum' of kernel total, read back after launch {launch}"]
        assert int(total["actual"]) - int(total["expected"]) == step + 1
    state = wrong(result)["argument 'state' of kernel total, at the end"]
    assert (state["differing"], state["first_index"]) == (3, 76)
    text = clreplay(steps, "--chain", *flags, status=1).stdout
    assert "first in launch 11, argument 'next' of kernel advance" in text and "are replayed as captured" in text


def test_a_harmless_edit_passes_and_is_timed_against_the_original(steps, tmp_path):
    flags = edit(tmp_path, "state[i] + forcing[i]", "forcing[i] + state[i]")
    (result,) = harness.replay(steps, "--chain", *flags, "--repeat", 6)["results"]
    assert result["status"] == "exact" and result["chain"]["original"]["samples"] == 6
    assert result["chain"]["change"]["ratio"] > 0


def test_kernel_and_launches_say_where_an_edit_applies(steps, tmp_path):
    flags = edit(tmp_path, "%= 1000", "%= 100")
    assert only_chain(steps, *flags, "--kernel", "advance")["status"] == "exact"
    result = only_chain(steps, *flags, "--launches", "14-16", status=1)
    assert (result["chain"]["first_difference"]["launch"], result["chain"]["read_backs"]) == (15, 1)


@pytest.mark.parametrize("change, status, words", [
    ("state[get_global_id(0) << 40] = 1", "crashed", "launch 12"),
    ("while (((volatile global int*)state)[0] >= 0)", "timeout", "launch 12"),
    ("nonsense", "build_failed", "launch 11")])
def test_a_failure_names_its_launch(steps, tmp_path, change, status, words):
    result = only_chain(steps, *edit(tmp_path, "state[get_global_id(0)] %= 1000", change), "--timeout", 2, status=1)
    assert result["status"] == status and words in result["reason"]


def test_a_miscompiling_device_is_caught_where_it_begins(steps):
    result = only_chain(steps, "--device", "faulty", env=harness.miscompiling("%= 1000", "%= 200", "pocl"), status=1)
    assert result["status"] == "mismatch" and result["chain"]["first_difference"]["launch"] == 12


@pytest.mark.parametrize("flags, complaint", [
    (["--launches", "9-12"], "launch 9 has no snapshot: left out by --steps"),
    (["--launches", "0-1"], "nothing to chain"), (["--kernel", "wrap"], "a chain runs every kernel")])
def test_what_cannot_be_chained_is_refused(steps, flags, complaint):
    assert complaint in clreplay(steps, "--chain", *flags, status=2).stderr


def test_a_chain_capture_needs_no_flag_and_stops_the_device_for_no_launch(tmp_path):
    assert "38 of them in 1 chain" in stepping.capture(tmp_path / "c", CHAIN)
    summary = harness.inspect("summary", tmp_path / "c")
    assert (summary["snapshots"], summary["chained"], summary["gaps"]) == (0, 38, [])
    assert harness.statuses(tmp_path / "c") == ["exact"]
    late = only_chain(tmp_path / "c", "--launches", "35-37")
    assert (late["status"], late["chain"]["lead_in"]) == ("exact", 35)
    assert "nothing was compared" in only_chain(tmp_path / "c", "--launches", "0-1", status=3)["reason"]
    cut_short = clreplay(tmp_path / "c", "--launches", "0-6", status=3)
    assert "2 launches went unchecked, from launch 5 on" in cut_short.stdout


def test_each_window_is_a_chain_of_its_own(tmp_path):
    stepping.capture(tmp_path / "c", [*CHAIN, "--step", "advance", "--steps", "1,5-6"])
    results = harness.replay(tmp_path / "c", "--no-bench")["results"]
    assert [(each["launch"], each["chain"]["last_launch"], each["status"]) for each in results] == [
        (5, 7, "exact"), (17, 22, "exact")]


def test_memory_is_stored_once(tmp_path):
    harness.capture(tmp_path / "c", harness.app("workloads"), "stencil", 10, flags=CHAIN)
    assert harness.inspect("summary", tmp_path / "c")["size_bytes"] < 66 << 20
    assert harness.statuses(tmp_path / "c") == ["exact"]


@MODES
@pytest.mark.parametrize("driver", ["pocl", "intel", "gpu_like"])
def test_queues_replay_in_the_order_that_they_ran(tmp_path, mode, driver):
    stepping.capture(tmp_path / "c", mode, "held", driver=driver)
    result = only_chain(tmp_path / "c")
    assert (result["status"], result["chain"]["inferred_bytes"]) == ("exact", 0)


@MODES
def test_writes_without_a_call_are_replayed_and_what_they_hide_is_checked(tmp_path, mode):
    stepping.capture(tmp_path / "c", mode, "shared")
    assert only_chain(tmp_path / "c")["chain"]["inferred_bytes"] == 2 * 1024
    flags = edit(tmp_path, "+= 1", "+= state[get_global_id(0)] == 10 ? 2 : 1")
    result = only_chain(tmp_path / "c", *flags, status=1)
    assert list(wrong(result)) == ["argument 'state' of kernel warm_up, as the host found it after launch 1"]


@MODES
@pytest.mark.parametrize("scene", ["host_memory", "host_memory copies=1", "pool"])
def test_memory_that_the_host_can_reach_hides_no_fault(tmp_path, mode, scene):
    stepping.capture(tmp_path / "c", mode, *scene.split())
    assert only_chain(tmp_path / "c")["status"] == "exact"
    result = only_chain(tmp_path / "c", *edit(tmp_path, "+= 1", "+= 2"), status=1)
    assert result["chain"]["wrong_read_backs"] >= 1 and result["chain"]["inferred_bytes"] == 0


def test_memory_that_is_released_before_its_launch_runs_is_checked(tmp_path):
    stepping.capture(tmp_path / "c", CHAIN, "released")
    assert only_chain(tmp_path / "c")["status"] == "exact"
    result = only_chain(tmp_path / "c", *edit(tmp_path, "+= 1", "+= 2"), status=1)
    assert list(wrong(result)) == ["argument 'state' of kernel warm_up, at the end"]


@MODES
def test_an_edit_carries_through_rectangles_and_images(tmp_path, mode):
    stepping.capture(tmp_path / "c", mode, "boxes")
    both = harness.on("pocl", "intel")
    assert harness.statuses(tmp_path / "c", "--chain", "--device", "all", env=both) == ["exact"] * 2
    result = only_chain(tmp_path / "c", *edit(tmp_path, "+= 1", "+= 2"), "--kernel", "warm_up", status=1)
    last = wrong(result)["argument 'state' of kernel wrap, at the end"]
    assert (last["differing"], last["first_index"]) == (3 * 5, 4 * 16 + 4)


@MODES
def test_rounding_is_measured_through_the_chain(tmp_path, mode):
    stepping.capture(tmp_path / "c", mode, "diffuse")
    terms = "0.3f * in[(i + 255) % 256] - 0.61f * in[i] + 0.31f * in[(i + 1) % 256]"
    reordered = "0.3f * in[(i + 255) % 256] + (0.31f * in[(i + 1) % 256] - 0.61f * in[i])"
    result = only_chain(tmp_path / "c", *edited(tmp_path, terms, reordered, stepping.DIFFUSE))
    assert result["status"] == "close" and max(each["max_ulp"] for each in result["differences"]) > 128
    slightly_wrong = edited(tmp_path, "0.61f", "0.61002f", stepping.DIFFUSE)
    assert only_chain(tmp_path / "c", *slightly_wrong, status=1)["status"] == "mismatch"


@pytest.mark.parametrize("name", ["buffers", "svm", "image", "phases", "link"])
def test_captures_of_version_1_0_are_chained(name):
    assert set(harness.statuses(harness.ROOT / "tests/captures/v1" / name, "--chain")) == {"exact"}


def test_a_chain_that_crashed_crashes_again(tmp_path):
    source = "kernel void fine(global int* p) { p[0] = 1; } kernel void wild(global int* p) { p[1L << 40] = 1; }"
    result = only_chain(capture_kernels(tmp_path, source, "fine", "wild", status=139), status=1)
    assert result["status"] == "crashed" and "launch 1" in result["reason"]


def test_a_chain_past_the_size_limit_is_no_pass(tmp_path):
    done = harness.capture(tmp_path / "c", harness.app("workloads"), "stencil", 4, flags=[*CHAIN, "--max-size", "36M"])
    assert "a chain lacks its memory at the end" in done.stderr and "--max-size" in done.stderr
    (loss,) = harness.replay(tmp_path / "c", "--no-bench", status=3)["unchecked"]
    assert "lacks its memory at the end" in loss


@pytest.mark.parametrize("file", ["chunks", "journal"])
def test_a_damaged_chain_is_no_pass(tmp_path, file):
    stepping.capture(tmp_path / "whole", CHAIN)
    (damaged,) = shutil.copytree(tmp_path / "whole", tmp_path / "c").glob(f"processes/*/{file}")
    content = bytearray(damaged.read_bytes())
    content[len(content) * 3 // 4] ^= 0xff
    damaged.write_bytes(content)
    assert harness.inspect("check", tmp_path / "c", status=1)["findings"][0]["launches"]
    assert set(harness.statuses(tmp_path / "c", status=3)) == {"skipped"}
