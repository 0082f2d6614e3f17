"""clinspect summary, launches, show, source and check."""

import os
import pty
import re
import shutil
import subprocess

import pytest

import harness
from harness import inspect
from inspecting import STEP_HEADER, Chains, capture_distances, capture_scene, clinspect, refusal


@pytest.fixture(scope="module")
def showcase(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect") / "show case"
    capture_scene(folder, "showcase")
    return folder


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return Chains(tmp_path_factory.mktemp("chains"))("default options", flags=())


def by_name(rows, key="name"):
    return {row[key]: row for row in rows}


def test_needs_no_opencl(showcase):
    done = clinspect("show", showcase, 0, env={"LD_DEBUG": "files"})
    assert "libc.so" in done.stderr and "libOpenCL" not in done.stderr


@pytest.mark.parametrize("snapshots", ["none", "all"])
def test_profile_agrees_with_the_samples_own_events(tmp_path, snapshots):
    done = harness.capture(tmp_path / "c", harness.tool("reduction"), flags=("--snapshot", snapshots))
    measured = {name: (int(launches), int(device_ns)) for name, launches, device_ns
                in re.findall(r"(\w+) +launches (\d+) +device_ns (\d+)", done.stdout)}
    assert len(measured) == 3
    summary = inspect("summary", tmp_path / "c")
    assert {row["name"]: (row["launches"], row["device_ns"]) for row in summary["kernels"]} == measured
    assert summary["complete"] and summary["launches"] == 7 and summary["unreleased"] == []
    assert sum(row["device_share"] for row in summary["kernels"]) == pytest.approx(1)
    (process,) = summary["processes"]
    (device,) = process["devices"]
    assert device["busy_ns"] == summary["device_ns"] + sum(row["device_ns"] for row in summary["transfers"])
    assert device["busy_ns"] + device["idle_ns"] == process["wall_ns"]
    if snapshots == "all":
        assert 0 < process["elapsed_ns"] - process["wall_ns"] <= process["capture_ns"]


def test_summary_is_the_default_command(showcase):
    text = clinspect(showcase).stdout
    assert text == clinspect("summary", showcase).stdout
    assert re.search(r"^  weigh +3 ", text, re.M) and "\x1b" not in text


def test_transfers_memory_and_leaks(showcase):
    summary = inspect("summary", showcase)
    assert {row["kind"]: (row["count"], row["bytes"]) for row in summary["transfers"]} == {
        "write": (1, 128), "read": (1, 128)}
    assert summary["processes"][0]["peak_memory_bytes"] == 2 * 64 * 48 * 4
    assert by_name(summary["unreleased"], "kind")["memory object"] == {
        "kind": "memory object", "count": 1, "bytes": 1000}
    (program,) = summary["programs"]
    assert (program["kind"], program["status"]) == ("source", "ok") and program["build_ns"] > 0


@pytest.mark.parametrize("by, rows", [
    ("size", {"16 / 8": 2, "8 / 8": 1}),
    ("arg:factor", {"factor=2": 2, "factor=0.25": 1}),
    ("SIZE,arg:2", {"16 / 8, factor=2": 2, "8 / 8, factor=0.25": 1}),
])
def test_breakdown(showcase, by, rows):
    kernels = inspect("summary", "--by", by, showcase, "--kernel", "wei*")["kernels"]
    assert {row["by"]: row["launches"] for row in kernels} == rows


def test_sort_top_and_filters(showcase):
    def names(*flags):
        return [row["name"] for row in inspect("summary", showcase, *flags)["kernels"]]
    assert names("--sort", "name") == ["invert", "weigh"]
    assert names("--sort", "Launches", "--top", "1") == ["weigh"]
    assert names("--launches", "3-") == ["invert"]
    assert "and 1 more" in clinspect(showcase, "--top", "1").stdout


def test_launches_have_typed_arguments(showcase):
    launches = inspect("launches", showcase)["launches"]
    assert [(row["launch"], row["kernel"], row["global"], row["local"]) for row in launches] == [
        (0, "weigh", [16], [8]), (1, "weigh", [16], [8]), (2, "weigh", [8], [8]),
        (3, "invert", [64, 48], None)]
    assert all(row["state"] == "complete" and row["snapshot"] and row["device_ns"] > 0 for row in launches)
    assert [(row["name"], row["kind"], row["value"]) for row in launches[2]["args"]][1:] == [
        ("extra", "struct", {"mass": 1.5, "id": -7}), ("factor", "scalar", 0.25), ("range", "vector", [3, 6]),
        ("scratch", "local", "local 8 x float"), ("nothing", "null", None), ("big", "scalar", 2**63 + 1)]
    assert launches[3]["args"][0]["value"] == "64x48 CL_RGBA CL_UNORM_INT8"
    rows = clinspect("launches", showcase, "--args", "--launches", "2").stdout.splitlines()
    assert len(rows) == 2 and "factor=0.25, range=(3, 6)" in rows[1]


def test_show_names_fields_and_what_changed(showcase):
    particles = inspect("show", showcase, 0, "--elements", 4)["args"][0]
    assert (particles["changed"], particles["first_changed"]) == (3, 3)
    assert particles["before"] == [{"mass": i, "id": 100 + i} for i in range(3, 7)]
    assert [each["mass"] for each in particles["after"]] == [9, 11, 13, 6]
    text = clinspect("show", showcase, 0).stdout
    assert "{mass: 1.5, id: -7}" in text and "changed 3 of 16 elements, the first at [3].mass" in text
    assert [row["changed"] for row in inspect("show", showcase, 3)["args"]] == [0, 64 * 48]


def test_missing_snapshots_are_visible(chain):
    (gap,) = inspect("summary", chain)["gaps"]
    assert (gap["launches"], gap["first_launch"]) == (8, 4) and "--snapshot all" in gap["reason"]
    assert gap["reason"] in clinspect(chain).stdout and gap["reason"] in clinspect("show", chain, 9).stdout
    assert [row["snapshot"] for row in inspect("launches", chain)["launches"]] == [True] * 4 + [False] * 8


def test_source_and_headers(chain):
    done = clinspect("source", chain, "advance")
    assert '#include "step.h"' in done.stdout and "1 header" in done.stderr
    assert STEP_HEADER in clinspect("source", chain, "adv*", "--headers").stdout
    (program,) = inspect("source", chain, "advance")["programs"]
    assert [file["text"] for file in program["files"]] == [done.stdout, STEP_HEADER]
    assert clinspect("source", chain, program["id"]).stdout == done.stdout


def test_source_cannot_drive_a_terminal(showcase):
    assert "\x1b[31m" in clinspect("source", showcase, "weigh").stdout
    screen, terminal = pty.openpty()
    subprocess.run([harness.tool("clinspect"), "source", showcase, "weigh"], stdout=terminal, check=True)
    shown = os.read(screen, 1 << 16)
    assert b"\\x1b[31m" in shown and b"\x1b" not in shown


def test_check_names_the_launches_affected(showcase, tmp_path):
    assert clinspect("check", showcase).stdout.startswith("intact: 4 launches")
    copy = shutil.copytree(showcase, tmp_path / "copy")
    (chunks,) = copy.glob("processes/*/chunks")
    content = bytearray(chunks.read_bytes())
    content[-1] ^= 1  # in the inverted image, which was stored last
    chunks.write_bytes(content)
    report = inspect("check", copy, status=1)
    assert not report["intact"] and [finding["launches"] for finding in report["findings"]] == [[[3, 3]]]
    assert "affects launches 3" in clinspect("check", copy, status=1).stdout
    assert "unreadable" in clinspect("show", copy, 3).stdout
    assert "not a capture" in refusal("check", tmp_path)


def test_bad_input(showcase, tmp_path):
    assert "name a capture" in refusal()
    assert "nowhere" in refusal(tmp_path / "nowhere")
    assert "reversed" in refusal("launches", showcase, "--launches", "3-1")
    assert "no launch matches" in refusal(showcase, "--kernel", "absent")
    assert "99" in refusal("show", showcase, 99)
    assert "whole number" in refusal("show", showcase, "1.5")
    assert "process" in refusal("launches", showcase, "--process", 1)
    assert "invert, weigh" in refusal("source", showcase, "absent")
    assert "--by takes" in refusal(showcase, "--by", "colour")
    assert "no selected kernel has an argument" in refusal(showcase, "--by", "arg:absent")


def test_times_that_are_not_credible_are_left_out(tmp_path):
    harness.capture(tmp_path / "c", harness.tool("vector_add"), env=harness.on("rusticl"))
    summary = inspect("summary", tmp_path / "c")
    if summary["processes"][0]["devices"][0]["driver"] >= "23":
        pytest.skip("only the first versions of rusticl make up their times")
    assert summary["untimed"] == summary["launches"] == 1 and summary["kernels"][0]["median_ns"] is None
    assert "not credible" in clinspect(tmp_path / "c").stderr


def test_spread_over_ranks(tmp_path):
    script = 'OMPI_COMM_WORLD_RANK=1 "$0" 1000000 && OMPI_COMM_WORLD_RANK=0 "$0" 64'
    harness.capture(tmp_path / "c", "sh", "-c", script, harness.tool("reduction"), flags=())
    launches = inspect("launches", tmp_path / "c", "--kernel", "square")["launches"]
    times = [row["device_ns"] for row in launches]
    summary = inspect("summary", tmp_path / "c")
    assert [process["rank"] for process in summary["processes"]] == [0, 1]
    assert by_name(summary["kernels"])["square"]["spread"] == {
        "processes": 2, "min_ns": min(times), "mean_ns": sum(times) / 2, "max_ns": max(times),
        "slowest_process": times.index(max(times)), "slowest_rank": times.index(max(times))}
    assert "Spread of device time over ranks" in clinspect(tmp_path / "c").stdout
    assert "--process" in refusal("show", tmp_path / "c", 0)


def test_api_calls_and_call_paths(tmp_path):
    harness.capture(tmp_path / "c", harness.tool("reduction"), flags=("--trace-api", "--callstacks"))
    summary = inspect("summary", tmp_path / "c")
    calls = by_name(summary["api_calls"])
    assert (calls["clEnqueueNDRangeKernel"]["calls"], calls["clGetEventProfilingInfo"]["calls"]) == (7, 14)
    assert calls["clBuildProgram"]["total_ns"] > 0 and calls["clBuildProgram"]["errors"] == 0
    paths = summary["call_paths"]
    assert sum(row["device_ns"] for row in paths) == summary["device_ns"]
    assert all(any(frame.startswith("main") for frame in row["path"]) for row in paths)


def test_tasks_become_nested_phases(tmp_path):
    assert "right" in capture_distances(tmp_path / "c", "--task", "dist*").stdout
    summary = inspect("summary", tmp_path / "c")
    assert [(row["name"], row["depth"], row["calls"], row["launches"]) for row in summary["phases"]] == [
        ("set up", 0, 1, 0), ("solve", 0, 3, 9), ("upload", 1, 3, 0), ("compute", 1, 3, 9),
        ("norms", 2, 3, 3), ("distances", 2, 3, 3), ("nearest", 2, 3, 3), ("download", 1, 3, 0),
        ("check", 0, 3, 0)]
    phases = by_name(summary["phases"])
    inner = sum(phases[name]["inclusive_ns"] for name in ("norms", "distances", "nearest"))
    assert phases["compute"]["exclusive_ns"] == phases["compute"]["inclusive_ns"] - inner > 0
    kernels = by_name(summary["kernels"])
    nearest = phases["nearest"]
    assert nearest["inclusive_ns"] > nearest["device_ns"] == kernels["nearest"]["device_ns"]
    assert {name: row["snapshots"] for name, row in kernels.items()} == {
        "squared_norms": 0, "distances": 3, "nearest": 0}
