"""clinspect export as a trace, as CSV and as folded stacks."""

import csv
import json

import pytest

import harness
from inspecting import capture_distances, clinspect, refusal


@pytest.fixture(scope="module")
def distances(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports") / "distances"
    capture_distances(folder, "--trace-api")
    return folder


def export(folder, form, *flags):
    return clinspect("export", folder, "--format", form, "-o", "-", *flags).stdout


def span(event):
    begin = round(1000 * event["ts"])
    return begin, begin + round(1000 * event.get("dur", 0))


def test_trace(distances):
    events = json.loads(export(distances, "trace"))["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    slices = [event for event in events if event["ph"] == "X"]
    kernels = [event for event in slices if event["cat"] == "kernel"]
    launches = harness.inspect("launches", distances)["launches"]
    assert [(event["name"], span(event)[1] - span(event)[0]) for event in kernels] == [
        (launch["kernel"], launch["device_ns"]) for launch in launches]
    assert all(tracks[event["tid"]].startswith("queue") for event in kernels)

    # The sample waits for each kernel inside its task, so on one clock the task must enclose it.
    tasks = [event for event in slices
             if event["cat"] == "phase" and event["name"] in ("norms", "distances", "nearest")]
    assert len(tasks) == len(kernels) == 9
    for task, kernel in zip(tasks, kernels):
        assert span(task)[0] <= span(kernel)[0] and span(kernel)[1] <= span(task)[1]

    starts, ends = ({event["id"]: event for event in events if event["ph"] == end} for end in "sf")
    assert starts.keys() == ends.keys() and len(starts) == 9 + 6
    beginnings = {(event["tid"], event["ts"]) for event in slices}
    for arrow, start in starts.items():
        assert start["ts"] <= ends[arrow]["ts"] and tracks[start["tid"]].startswith("thread")
        assert {(each["tid"], each["ts"]) for each in (start, ends[arrow])} <= beginnings

    # Viewers drop a slice that straddles the end of another.
    for track in tracks:
        open_until = []
        on_track = (span(event) for event in slices if event["tid"] == track)
        for begin, end in sorted(on_track, key=lambda each: (each[0], -each[1])):
            open_until = [other for other in open_until if other > begin]
            assert all(end <= other for other in open_until), tracks[track]
            open_until.append(end)
    assert sum(event["name"] == "clEnqueueNDRangeKernel" for event in slices) == 9


def test_csv(distances, tmp_path):
    clinspect("export", distances, "--format", "CSV", "--kernel", "distances", "-o", tmp_path / "a b.csv")
    with open(tmp_path / "a b.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["launch"], row["global"], row["phase"]) for row in rows] == [
        (str(1 + 3 * i), f"{size}x{size}", "solve > compute > distances")
        for i, size in enumerate((128, 256, 512))]
    assert all(row["options"].startswith("'-I") and row["arguments"].endswith("features=32") for row in rows)


def test_folded(distances):
    weights = dict(line.rsplit(" ", 1) for line in export(distances, "folded").splitlines())
    kernels = harness.inspect("summary", distances)["kernels"]
    device_ns = {row["name"]: str(row["device_ns"]) for row in kernels}
    assert weights == {"solve;compute;norms;squared_norms": device_ns["squared_norms"],
                       "solve;compute;distances;distances": device_ns["distances"],
                       "solve;compute;nearest;nearest": device_ns["nearest"]}


def test_bad_input_overwrites_nothing(distances, tmp_path):
    output = tmp_path / "kept"
    output.write_text("precious")
    assert "--format" in refusal("export", distances, "--format", "xml", "-o", output)
    as_csv = ("export", distances, "--format", "csv")
    assert "no launch matches" in refusal(*as_csv, "--kernel", "x", "-o", output)
    assert "--launch N" in refusal("export", distances, "--format", "c", "-o", tmp_path / "folder")
    assert "cannot write" in refusal(*as_csv, "-o", tmp_path / "no/such")
    assert "part of the capture" in refusal(*as_csv, "-o", distances / "capture.json")
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "precious"
    clinspect("check", distances)
