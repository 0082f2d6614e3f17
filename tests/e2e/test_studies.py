"""Every study, on launches and on a chain, from the command line and from Python."""

import json
import os
import sys

import numpy as np
import pytest

import harness
import stepping

# Launches 11 to 19 are advance, wrap and total, three times. The device "faulty" gets wrap wrong.
STEPS = ["--step", "advance", "--steps", "3-5"]
WRAPPED = dict(zip([12, 15, 18], list(stepping.model(6))[3:]))
DEVICES = harness.miscompiling("%= 1000", "%= 200", "pocl")

sys.path.insert(0, str(harness.BUILD / "python"))
os.environ.update(DEVICES)
import clcapture  # noqa: E402

SOUND = next(each["index"] for each in clcapture.devices() if each["name"] != "faulty")
# Enough for a verdict on speed to stand though several samples are preempted.
SAMPLES = 24


def from_command_line(folder, **keywords):
    flags = []
    for name, value in keywords.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            flags += [f"{flag}={key}={','.join(map(str, values))}" for key, values in value.items()]
        else:
            flags += [flag] if value is True else [flag, value]
    done = harness.run(harness.tool("clreplay"), folder, "--json", *flags, env=DEVICES, status=None)
    assert done.returncode != 2, done.stderr
    report = json.loads(done.stdout or "{}")
    assert done.returncode == report.get("exit_status", 0)
    return report


def from_python(folder, **keywords):
    report = clcapture.open(folder).replay(**keywords)
    assert report.passed == bool(report) == (report.details["exit_status"] == 0)
    assert [each.status for each in report.results] == [each["status"] for each in report.details["results"]]
    return report.details


@pytest.fixture(scope="module", params=["launches", "chain"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def captures(kind, tmp_path_factory):
    folder = tmp_path_factory.mktemp(kind)
    mode = stepping.CHAIN if kind == "chain" else stepping.ALL
    stepping.capture(folder / "steps", [*STEPS, *mode])
    stepping.capture(folder / "work", mode, "work")
    return folder


@pytest.fixture(params=[from_command_line, from_python], ids=["clreplay", "python"])
def replay(request, captures):
    return lambda capture="steps", **keywords: request.param(captures / capture, **{"device": SOUND, **keywords})


def edit(folder, old, new):
    assert old in stepping.SOURCE
    (folder / "edit.cl").write_text(stepping.SOURCE.replace(old, new))
    return folder / "edit.cl"


def statuses(report):
    return {each["status"] for each in report["results"]}


def failures(report):
    return [each for each in report["results"] if each["status"] != "exact"]


def timed(report):
    """What was timed, with its rivals, and its own time."""
    chains = [(each["chain"], each["chain"]["time"]) for each in report["results"] if "chain" in each]
    return chains or [(each, each) for each in report["benchmarks"]]


def test_verification(replay, kind):
    right, wrong = replay(no_bench=True), replay(device="faulty", no_bench=True)
    assert (right["exit_status"], statuses(right), len(right["results"])) == (0, {"exact"}, 1 if kind == "chain" else 9)
    assert wrong["exit_status"] == 1 and {each["status"] for each in failures(wrong)} == {"mismatch"}


def test_benchmarks(replay, kind):
    times = [time for _, time in timed(replay(repeat=2, cold=True, counters=True))]
    assert [time["samples"] for time in times] == [2] * (1 if kind == "chain" else 3)
    counters = [each for time in times for each in time["counters"]]
    written = [each["value"] for each in counters if each["name"] == "global_bytes_written"]
    # Advance and wrap store 256 ints each, and total its sum once or at every round.
    assert 2 * 1024 + 4 <= sum(written) / (3 if kind == "chain" else 1) <= 3 * 1024 + 4


def test_explain(replay):
    failure = failures(replay(device="faulty", explain=True))[0]
    assert (failure["cause"], failure.get("culprit", failure["launch"])) == ("optimizer", 12)


@harness.needs_oclgrind
def test_reduce(replay, tmp_path):
    reduction = replay(device="faulty", reduce=tmp_path / "bug", time_limit=0.1)["reduction"]
    assert (reduction["launch"], reduction["kernel"]) == (12, "wrap")
    harness.run("sh", "-c", "cc *.c -lOpenCL -lm", cwd=tmp_path / "bug")
    harness.run("./a.out", "faulty", cwd=tmp_path / "bug", env=DEVICES, status=1)
    harness.run("./a.out", cwd=tmp_path / "bug")


def test_tuning(replay, kind):
    report = replay("work", tune={"FAST": [0, 1, 2]}, repeat=SAMPLES)
    (tuning,) = report["tuning"]
    assert (report["exit_status"], tuning["winner"]["options"]) == (0, "-DFAST=1")
    assert tuning["trials"][2]["reason"].startswith("on the whole chain" if kind == "chain" else "on launch 2")
    assert "-DFAST=1" in report["carry_over"][0]["command"]
    if kind == "chain":
        whole = tuning["whole_chain"]
        assert (whole["status"], whole["chain"]["last_launch"]) == ("exact", 4)
        assert whole["chain"]["time"]["samples"] == SAMPLES


def test_the_gate_on_an_edit(replay, tmp_path):
    slow = edit(tmp_path, "*sum += state[i];", "*sum += state[i]; for (volatile int n = 0; n < 9000000; ++n) {}")
    report = replay(source=slow, kernel="total", max_slowdown=100, repeat=SAMPLES)
    assert (report["exit_status"], statuses(report)) == (1, {"exact"})
    assert [rivals["too_slow"] for rivals, _ in timed(report)] == [True]


def test_the_gate_on_a_baseline(replay, captures, tmp_path):
    (tmp_path / "fast.json").write_text(json.dumps(replay("work", options="-DFAST=1", repeat=SAMPLES)))
    slower = replay("work", baseline=tmp_path / "fast.json", max_slowdown=100, repeat=SAMPLES)
    assert slower["exit_status"] == 1 and [rivals["too_slow"] for rivals, _ in timed(slower)] == [True]
    faster = replay("work", options="-DFAST=1", baseline=captures / "work", max_slowdown=100, repeat=SAMPLES)
    assert faster["exit_status"] == 0 and [rivals["baseline"]["verdict"] for rivals, _ in timed(faster)] == ["faster"]
    unlike = replay("work", baseline=captures / "steps", max_slowdown=100, repeat=SAMPLES)
    assert unlike["exit_status"] == 3 and "was not compared with the baseline" in unlike["unchecked"][0]


def test_reference(replay):
    assert "mismatch" in statuses(replay("work", options="-DFAST=2", no_bench=True))
    assert "mismatch" not in statuses(replay("work", options="-DFAST=2", reference="faulty", no_bench=True))
    disagreeing = replay(reference="faulty", no_bench=True)
    assert disagreeing["exit_status"] == 1 and "faulty" in disagreeing["reference"]["name"]


def test_dump(replay, tmp_path):
    replay(dump=tmp_path, no_bench=True)
    assert sorted(each.name for each in tmp_path.iterdir()) == [str(launch) for launch in range(11, 20)]
    for launch, state in WRAPPED.items():
        assert np.array_equal(np.fromfile(tmp_path / f"{launch}/arg0.bin", "int32"), state)


def test_shards(replay, kind, tmp_path):
    for shard in "0/2", "1/2":
        replay(device="faulty", shard=shard, results=tmp_path, no_bench=True)
    merged = harness.replay(f"--merge={tmp_path}", status=1)
    assert [each["launch"] for each in merged["results"]] == ([11] if kind == "chain" else list(range(11, 20)))
    assert clcapture.merge(tmp_path).details == merged


def test_save(replay, tmp_path):
    report = replay(device="faulty", save=tmp_path / "saved")
    assert (report["exit_status"], report["saved"][0]["launches"]) == (1, 9)
    saved = clcapture.open(tmp_path / "saved")
    assert saved.complete and [each.number for each in saved.launches] == list(range(11, 20))
    wrap = saved.launch(12)
    assert "faulty" in wrap.device and np.array_equal(wrap.args["state"].before, WRAPPED[12])
    assert np.array_equal(wrap.args["state"].after, WRAPPED[12] % 200)


def test_sizes_and_arguments(replay):
    assert statuses(replay("work", arg={"step": [7]}, no_bench=True)) == {"unverified"}
    assert statuses(replay("work", arg={"step": [7]}, reference="faulty", no_bench=True)) == {"exact"}
    assert statuses(replay(kernel="advance", no_bench=True, **{"global": 128})) == {"mismatch"}
    if harness.HAS_OCLGRIND:
        assert statuses(replay(kernel="advance", no_bench=True, **{"global": 512})) == {"fault"}


def test_an_emptied_kernel_is_no_pass(replay, tmp_path):
    """No state reaches 1000, so wrap does nothing here. That matters only if the edit touches it."""
    report = replay(source=edit(tmp_path, "state[get_global_id(0)] %= 1000;", ""), no_bench=True)
    assert report["exit_status"] == 3 and "an empty kernel would pass" in failures(report)[0]["reason"]
    elsewhere = edit(tmp_path, "state[i] + forcing[i]", "forcing[i] + state[i]")
    assert statuses(replay(source=elsewhere, no_bench=True)) == {"exact"}


@pytest.mark.parametrize("run", [from_command_line, from_python])
def test_part_of_a_chain_is_judged_on_memory_that_nobody_read_back(run, tmp_path):
    stepping.capture(tmp_path / "c", stepping.CHAIN)
    # The sum, which is read back, stays the same.
    wrong = edit(tmp_path, "%= 1000;", "%= 1000; int i = get_global_id(0); state[i] += (i == 3) - (i == 4);")
    report = run(tmp_path / "c", device=SOUND, launches="5-7", source=wrong, kernel="wrap", explain=True)
    assert (report["exit_status"], statuses(report)) == (1, {"mismatch"})
    assert "first at [3]" in json.dumps(report["results"][0])
    right = edit(tmp_path, "state[i] + forcing[i]", "forcing[i] + state[i]")
    assert run(tmp_path / "c", device=SOUND, launches="5-7", source=right, kernel="advance")["exit_status"] == 0
    # Nothing is read back before launch 7.
    for device, status in (SOUND, "exact"), ("faulty", "mismatch"):
        assert statuses(run(tmp_path / "c", device=device, reference=SOUND, launches="2-6")) == {status}


def test_a_gate_with_too_few_samples_does_not_pass(replay, tmp_path):
    same = edit(tmp_path, "state[i] + forcing[i]", "forcing[i] + state[i]")
    report = replay(source=same, kernel="advance", max_slowdown=100000, repeat=3)
    assert report["exit_status"] == 3 and "takes 6 samples" in report["unchecked"][0]
