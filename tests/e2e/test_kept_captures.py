"""Captures of each format version, made by tests/captures/make_captures.py, open and replay in every build."""

import hashlib
import json
import shutil

import numpy
import pytest

import harness
from judges import export
from pools import assert_pool_is_whole

KEPT = harness.ROOT / "tests/captures"
NAMES = [f"v1/{name}" for name in ["buffers", "structs", "refusals", "image", "svm", "link", "headers", "spirv",
                                   "processes", "crash", "phases"]]
NAMES += [f"v1.1/{name}" for name in ["buffers", "svm", "distinct", "device_address", "over_svm", "has_include",
                                      "file_macro", "variable", "nonfinite"]]


def expectations(name):
    return json.loads((KEPT / f"{name}.json").read_text())


def key_of(name, entry):
    return f"p{entry['process']}/{entry['launch']}" if name == "v1/processes" else str(entry["launch"])


@pytest.mark.parametrize("name", NAMES)
def test_opens_whole(name):
    verdict = harness.inspect("check", KEPT / name)
    assert verdict == {"intact": True, "complete": name != "v1/crash", "findings": []}
    launches = harness.inspect("launches", KEPT / name)["launches"]
    assert sorted(key_of(name, launch) for launch in launches) == sorted(expectations(name))


@pytest.mark.parametrize("name", NAMES)
def test_replays_to_what_the_host_computed(name, tmp_path):
    env = harness.on("intel" if name in ("v1/spirv", "v1.1/variable") else "pocl")
    results = harness.replay(KEPT / name, "--no-bench", "--dump", tmp_path / "dump", env=env,
                             status=1 if name == "v1/crash" else 0)["results"]
    statuses = {key_of(name, result): result["status"] for result in results}
    assert statuses.keys() <= expectations(name).keys()
    for key, expected in expectations(name).items():
        assert statuses.get(key, "absent") in expected["statuses"]
        for file, digest in expected["sha256"].items():
            assert hashlib.sha256((tmp_path / "dump" / key / file).read_bytes()).hexdigest() == digest


@pytest.mark.parametrize("name, chains", [
    ("moves", [(0, 7, 2)]), ("steps", [(5, 10, 2)]), ("trimmed", [(5, 7, 1), (11, 13, 1)]), ("chain", [(0, 10, 3)]),
    ("chain_of_boxes", [(0, 2, 3)]), ("chain_held", [(0, 1, 1)]), ("chain_shared", [(0, 2, 2)])])
def test_sequences_replay_to_what_the_host_read(name, chains):
    assert harness.inspect("check", KEPT / "v1.2" / name) == {"intact": True, "complete": True, "findings": []}
    results = harness.replay(KEPT / "v1.2" / name, "--chain", "--no-bench")["results"]
    assert {each["status"] for each in results} == {"exact"}
    assert [(each["launch"], each["chain"]["last_launch"], each["chain"]["read_backs"]) for each in results] == chains


@pytest.mark.parametrize("name, last_launch, final_ranges", [("chain_of_pointers", 2, 24), ("chain_released", 7, 11)])
def test_pointer_sets_and_late_results_replay(name, last_launch, final_ranges):
    assert harness.inspect("check", KEPT / "v1.5" / name) == {"intact": True, "complete": True, "findings": []}
    (result,) = harness.replay(KEPT / "v1.5" / name, "--no-bench")["results"]
    assert (result["status"], result["chain"]["last_launch"]) == ("exact", last_launch)
    assert result["chain"]["final_ranges"] >= final_ranges


@pytest.mark.parametrize("name", ["leftovers", "anonymous"])
def test_what_nothing_wrote_is_still_known(name, tmp_path):
    assert harness.inspect("check", KEPT / "v1.6" / name)["intact"]
    assert harness.statuses(KEPT / "v1.6" / name) == ["exact"] * 2
    export(KEPT / "v1.6" / name, "npy", tmp_path / "arrays", launch=1)
    assert numpy.load(tmp_path / "arrays/arg0.before.npy").tolist() == list(range(1, 2049)) + [0] * 2048


def test_the_hosts_calls_still_show_their_faults():
    assert harness.inspect("check", KEPT / "v1.7/host_calls") == {"intact": True, "complete": True, "findings": []}
    findings = harness.replay(KEPT / "v1.7/host_calls", "--sanitize", status=1)["findings"]
    assert [(each["kind"], each["call"]) for each in findings if each["severity"] == "fault"] == [
        ("failed_call", "clEnqueueNDRangeKernel"), ("host_memory", "clEnqueueWriteBuffer"),
        ("unordered", "clEnqueueNDRangeKernel"), ("unordered", "clEnqueueFillBuffer")]


def test_patched_memory_is_what_the_host_computed(tmp_path):
    assert_pool_is_whole(KEPT / "v1.3/patches", 9, 4, tmp_path)


def test_a_journal_with_an_index_opens_whole():
    assert harness.inspect("check", KEPT / "v1.3/index") == {"intact": True, "complete": True, "findings": []}
    assert len(harness.inspect("launches", KEPT / "v1.3/index")["launches"]) == 7002
    assert harness.statuses(KEPT / "v1.3/index") == ["exact"] * 2


def test_launches_that_a_kill_left_in_lanes_are_read():
    assert harness.inspect("check", KEPT / "v1.4/lanes") == {"intact": True, "complete": False, "findings": []}
    launches = harness.inspect("launches", KEPT / "v1.4/lanes")["launches"]
    assert [(each["args"][-1]["value"], each["state"]) for each in launches] == [(n, "complete") for n in range(300)]
    assert set(harness.statuses(KEPT / "v1.4/lanes")) == {"exact"}


def test_unrecorded_launches_are_still_counted():
    assert harness.inspect("check", KEPT / "v1.1/unrecorded") == {"intact": True, "complete": False, "findings": []}
    assert "3 launches not recorded" in harness.run(harness.tool("clinspect"), KEPT / "v1.1/unrecorded").stderr


def test_launches_that_were_checked_live_still_count_as_seen():
    found = harness.inspect("nonfinite", KEPT / "v1.1/nonfinite", status=1)
    assert (found["first"]["launch"], found["first"]["index"], found["seen"]) == (1, 5, 2)
    assert [gap["launches"] for gap in found["unseen"]] == [[[2, 2]]]


def test_the_launch_that_crashed_is_unfinished():
    launches = harness.inspect("launches", KEPT / "v1/crash")["launches"]
    assert [(launch["kernel"], launch["state"]) for launch in launches] == [("scale", "complete"),
                                                                            ("store", "unfinished")]


def test_phases_arguments_and_api_calls_are_kept():
    launches = harness.inspect("launches", KEPT / "v1/phases")["launches"]
    assert [launch.get("phase", []) for launch in launches] == [["outer"], ["outer", "inner"], []]
    assert [launch["args"][1]["value"] for launch in launches] == [2, 3, 5]
    calls = {call["name"]: call["calls"] for call in harness.inspect("summary", KEPT / "v1/phases")["api_calls"]}
    assert calls["clEnqueueNDRangeKernel"] == 3
    assert calls["clSetKernelArg"] == 6


def test_a_checkout_with_crlf_line_ends_leaves_them_intact(tmp_path):
    shutil.copytree(KEPT / "v1/headers", tmp_path / "tests/captures/v1/headers")
    shutil.copy(harness.ROOT / ".gitattributes", tmp_path)
    for words in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=out/"]):
        harness.run("git", "-c", "core.autocrlf=true", *words, cwd=tmp_path)
    assert harness.inspect("check", tmp_path / "out/tests/captures/v1/headers")["intact"]
