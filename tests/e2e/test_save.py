"""clreplay --save, and the commands that lead to it."""

import re
import shlex

import numpy as np
import pytest

import fidelity
import harness
import stepping
from replay_support import clreplay, edited

STATES = list(stepping.model(12))


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("save") / "my chain"
    stepping.capture(folder, stepping.CHAIN)
    return folder


def clinspect(*arguments, **options):
    return harness.run(harness.tool("clinspect"), *arguments, **options)


def dumped(capture, launch, folder, dtype="int32"):
    """The first argument after that launch, replayed alone."""
    assert harness.statuses(capture, "--launches", launch, "--dump", folder) == ["exact"]
    return np.fromfile(folder / f"{launch}/arg0.bin", dtype)


def test_what_refuses_a_chain_prints_the_command_that_opens_it(chain, tmp_path):
    for words in (["show", "@", 15], ["nonfinite", "@"], ["diff", "@", "--launch", 12, "--launch", 15],
                  ["export", "@", "--format", "npy", "--launch", 15, "-o", tmp_path / "arrays"]):
        def on(capture):
            return clinspect(*[capture if word == "@" else word for word in words], status=None)
        command = shlex.split(re.search("for a capture that does: (.*)", on(chain).stderr)[1])
        harness.run(harness.tool(command[0]), *command[1:])
        again = on(command[-1])
        assert again.returncode in (0, 1) and not re.search("a chain|no snapshot", again.stdout + again.stderr)
    assert np.array_equal(np.load(tmp_path / "arrays/arg0.after.npy"), STATES[4])


def test_a_saved_chain_is_whole_and_can_be_chained_again(chain, tmp_path):
    assert "Saved 38 launches" in clreplay(chain, "--save", tmp_path / "s").stdout
    clinspect("check", tmp_path / "s")
    assert harness.statuses(tmp_path / "s") == ["exact"] * 38
    assert np.array_equal(dumped(tmp_path / "s", 36, tmp_path), STATES[11])
    again = stepping.only_chain(tmp_path / "s")
    assert (again["status"], again["chain"]["inferred_bytes"]) == ("exact", 0)


def test_an_edit_is_saved_with_its_source_and_its_results(chain, tmp_path):
    flags = edited(tmp_path, "state[i] + forcing[i]", "state[i] + forcing[i] + (i == AT)", stepping.SOURCE)
    clreplay(chain, "--launches", "11-16", "--save", tmp_path / "good")
    clreplay(chain, "--launches", "11-16", *flags, "--options=-DAT=100", "--local", 16, "--kernel", "advance",
             "--save", tmp_path / "bad", status=1)
    first = harness.inspect("diff", tmp_path / "good", tmp_path / "bad", status=1)["first_divergence"]
    assert (first["launch_a"], first["index"]) == (11, 100)
    assert "(i == AT)" in clinspect("source", tmp_path / "bad", "advance").stdout
    assert harness.inspect("show", tmp_path / "bad", 14)["local"] == [16]
    assert harness.statuses(tmp_path / "bad") == ["exact"] * 6
    assert list(np.flatnonzero(dumped(tmp_path / "bad", 15, tmp_path) - STATES[4])) == [84, 92]


def test_the_launch_that_crashes_is_saved_with_its_inputs(chain, tmp_path):
    flags = edited(tmp_path, "state[get_global_id(0)] %= 1000", "state[get_global_id(0) << 40] = 1", stepping.SOURCE)
    report = harness.replay(chain, *flags, "--save", tmp_path / "s", status=1)
    assert report["saved"][0]["launches"] == 4 and "34 launches" in report["unchecked"][0]
    assert harness.statuses(tmp_path / "s", status=1) == ["exact"] * 3 + ["crashed"]


def test_each_device_has_a_capture_of_its_own(chain, tmp_path):
    both = harness.on("pocl", "intel")
    report = harness.replay(chain, "--launches", "2-4", "--device", "all", "--save", tmp_path / "s", env=both)
    assert [each["folder"] for each in report["saved"]] == [str(tmp_path / "s" / name) for name in ("d0", "d1")]
    for saved, device in zip(report["saved"], report["devices"]):
        assert harness.inspect("show", saved["folder"], 3)["device"] == device["name"]
    clinspect("diff", tmp_path / "s/d0", tmp_path / "s/d1", "--strict")


def test_a_folder_in_use_is_refused_before_anything_runs(chain, tmp_path):
    (tmp_path / "mine").write_text("kept")
    assert "is in use" in clreplay(chain, "--save", tmp_path, status=2).stderr
    assert "part of the capture" in clreplay(chain, "--save", chain / "programs/x", status=2).stderr
    assert [each.name for each in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("case", ["memory.sub_buffer_and_parent", "image.3d", "svm.list_named_by_exec_info",
                                  "program.link_with_embedded_headers", "program.headers_by_search_path"])
def test_every_kind_of_launch_is_saved_as_it_ran(tmp_path, case):
    recording = fidelity.record_case(tmp_path, case, "pocl")
    clreplay(recording.capture, "--save", tmp_path / "saved")
    clinspect("diff", recording.capture, tmp_path / "saved", "--strict")
    assert set(harness.statuses(tmp_path / "saved")) == {"exact"}


def test_one_kernel_of_a_chain_is_saved_alone(chain, tmp_path):
    clreplay(chain, "--kernel", "wrap", "--save", tmp_path / "s")
    assert stepping.snapshotted(tmp_path / "s") == list(range(3, 38, 3))
    assert np.array_equal(dumped(tmp_path / "s", 15, tmp_path / "dump"), STATES[4])


def test_a_save_of_nothing_leaves_no_folder(chain, tmp_path):
    clreplay(chain, *edited(tmp_path, "%= 1000", "%= ", stepping.SOURCE), "--save", tmp_path / "s", status=1)
    assert not (tmp_path / "s").exists()
    assert "cannot be used with" in clreplay(chain, "--tune-local", "--save", tmp_path / "s", status=2).stderr


def test_reduction_says_when_nothing_was_judged(chain, tmp_path):
    assert "nothing was compared" in clreplay(chain, "--launches", "0-1", "--reduce", tmp_path / "r", status=2).stderr
