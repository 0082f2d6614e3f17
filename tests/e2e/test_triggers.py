"""Triggers choose launches deep in a run, and clinspect finds the step and reads a window of it."""

import json
import shlex
import subprocess

import pytest

import harness
import stepping
from replay_support import capture_kernels
from stepping import launches_of, snapshotted


@pytest.mark.parametrize("flags, expected", [
    ("--skip 5 --count 3", [5, 6, 7]),
    ("--count 2", [0, 1]),
    ("--skip 36", [36, 37]),
    ("--kernel wrap --skip 2 --count 2", [9, 12]),
    ("--launches 10-20 --skip 1 --count 1", [11]),
    ("--step advance --steps 7-8", launches_of(7, 8)),
    ("--step adv* --steps 0,11-", launches_of(0, 11)),
    ("--step advance --steps 7-8 --kernel total", [25, 28]),
    ("--step advance --steps 7-8 --skip 2 --count 2", [25, 26]),
    ("--step advance --steps 3- --snapshot distinct", launches_of(3))])
def test_a_trigger_chooses(tmp_path, flags, expected):
    assert "never fired" not in stepping.capture(tmp_path / "c", flags.split())
    assert snapshotted(tmp_path / "c") == expected


def test_after_waits_and_then_counts_steps(tmp_path):
    stepping.capture(tmp_path / "warm", ["--snapshot", "none"])
    stepping.capture(tmp_path / "c", "--after 8 --step advance --steps 1".split(),
                     "simulate", "pause=8", "pause_before=5")
    assert snapshotted(tmp_path / "c") == launches_of(6)


@pytest.mark.parametrize("flags, cause", [
    ("--skip 38", "--skip 38 skipped all 38 launches"),
    ("--step advance --steps 12", "the run had 12 steps"),
    ("--step nothing --steps 0", "no launch matched --step nothing"),
    ("--after 1000", "--after 1000 is past the last launch"),
    ("--on-demand", "waits for: clcapture trigger"),
    ("--kernel nothing --count 1", "no launch came that the other filters chose")])
def test_a_trigger_that_never_fired_is_said(tmp_path, flags, cause):
    (line,) = [line for line in stepping.capture(tmp_path / "c", flags.split()).splitlines() if "never fired" in line]
    assert cause in line


@pytest.mark.parametrize("flags, complaint", [
    ("--step advance", "go together"), ("--steps 1", "go together"), ("--count 0", "at least 1"),
    ("--skip -1", "--skip"), ("--after soon", "--after takes a number"), ("--step a --steps 5-2", "reversed")])
def test_a_wrong_trigger_is_refused(tmp_path, flags, complaint):
    assert complaint in harness.capture(tmp_path / "c", "true", flags=flags.split(), status=125).stderr
    assert not (tmp_path / "c").exists()


def trigger(folder, status=0):
    return harness.run(harness.tool("clcapture"), "trigger", folder, status=status).stderr


def test_every_rank_of_a_service_is_triggered_as_often_as_wanted(tmp_path):
    folder = tmp_path / "my capture"
    launcher = [harness.tool("clcapture"), "run", "-o", folder, *"--on-demand --step advance --steps 0".split()]
    services = [subprocess.Popen(
        [*launcher, *stepping.command("serve")], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        env=harness.environment({**stepping.on(), "SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(rank),
                                 "SLURM_NTASKS": "2", "SLURM_STEP_NUM_TASKS": "2"})) for rank in range(2)]
    for step in range(7):
        assert [service.stdout.readline() for service in services] == ["ready\n"] * 2
        if step in (2, 5):
            assert "triggered 2 processes" in trigger(folder)
        for service in services:
            print(file=service.stdin, flush=True)
    for service in services:
        service.communicate(timeout=60)
        assert service.returncode == 0
    for rank in range(2):
        assert snapshotted(folder, "--process", rank) == launches_of(2, 5)
    assert harness.inspect("check", folder)["intact"]
    assert "is running any more" in trigger(folder, status=125)


@pytest.fixture(scope="module")
def paused(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paused") / "c"
    stepping.capture(folder, [], "simulate", "pause=1", "pause_before=4")
    return folder


def test_only_a_run_that_waits_can_be_triggered(paused, tmp_path):
    assert "was not started with --on-demand" in trigger(paused, status=125)
    assert "is not a capture" in trigger(tmp_path, status=125)


def test_a_reader_of_version_1_opens_only_what_it_understands(paused, tmp_path):
    def version(folder):
        stated = json.loads((folder / "capture.json").read_text())["format"]
        return stated["major"], stated.get("needs")
    stepping.capture(tmp_path / "triggered", ["--count", "1"])
    stepping.capture(tmp_path / "chained", stepping.CHAIN)
    harness.run(harness.tool("clinspect"), "trim", paused, "-o", tmp_path / "trimmed")
    assert [version(folder) for folder in (paused, *sorted(tmp_path.iterdir()))] == [
        (1, None), (2, ["chains", "pointer_sets"]), (2, ["triggers"]), (2, ["cuts"])]
    manifest = tmp_path / "chained/capture.json"
    manifest.write_text(manifest.read_text().replace('"chains"', '"chains", "graphs"'))
    assert "does not know 'graphs'" in harness.run(harness.tool("clinspect"), manifest.parent, status=2).stderr


def test_the_printed_flags_capture_one_step(paused, tmp_path):
    step = harness.inspect("summary", paused)["step"]
    assert (step["kernel"], step["launches"], step["repeats"]) == ("advance", 3, 12)
    assert 0 < step["median_ns"] < 1e9
    assert f"clcapture run {step['flags']}" in harness.run(harness.tool("clinspect"), paused).stdout
    stepping.capture(tmp_path / "c", shlex.split(step["flags"]))
    assert snapshotted(tmp_path / "c") == launches_of(6) == [step["first_launch"] + part for part in range(3)]


@pytest.mark.parametrize("kernels, length", [
    ("x" + "abacbc" * 6, 6), ("aab" * 8, 3), ("abbbbbbc" * 2 + "abbbbbbcabbbxbbbc" * 4, 8), ("aaaaaab" * 9, 7),
    ("abcxcba", None)])
def test_a_step_may_repeat_its_kernels(tmp_path, kernels, length):
    source = "".join(f"kernel void {name}(global int* p) {{}}" for name in "abcx")
    step = harness.inspect("summary", capture_kernels(tmp_path, source, *kernels))["step"]
    assert (step and step["launches"]) == length


def test_a_window_has_its_own_time_and_transfers(paused):
    def window(launches):
        summary = harness.inspect("summary", paused, "--launches", launches)
        (device,) = summary["processes"][0]["devices"]
        assert device["busy_ns"] + device["idle_ns"] == summary["wall_ns"]
        assert device["busy_ns"] >= summary["device_ns"] > 0
        return summary, device["idle_ns"]
    whole = harness.inspect("summary", paused)
    steady, _ = window("14-22")
    counts = {row["kind"]: row["count"] for row in steady["transfers"]}
    assert counts == dict.fromkeys(["read", "write", "fill", "copy"], 3)
    around_pause, idle_ns = window("11-22")
    assert idle_ns > 1e9 and whole["wall_ns"] > around_pause["wall_ns"] > steady["wall_ns"] + 1e9
    assert window("11-13,14-22")[0]["wall_ns"] == around_pause["wall_ns"] > window("11-12,14-22")[0]["wall_ns"] + 1e9
