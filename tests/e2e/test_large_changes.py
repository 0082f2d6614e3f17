"""The kernel author's loop on OpenMM, darktable and SYCL."""

import re
import shlex

import cv2

import harness
from large_applications import (SLOWEST_SECONDS, capture_darktable, capture_openmm, capture_sycl,
                                spread_without_atomics)

pytestmark = harness.full_only


def change_flags(report):
    (carry_over,) = report["carry_over"]
    words = shlex.split(carry_over["command"])
    return words[4:words.index("--")]


def test_darktable_is_tuned_and_gives_the_same_picture_with_the_winner(tmp_path):
    capture_darktable(tmp_path / "before")
    report = harness.replay(tmp_path / "before", "--kernel", "nlmeans_vert", "--tune-local", env=harness.on("intel"),
                            timeout=SLOWEST_SECONDS)
    assert report["tuning"][0]["winner"]["global"] in ([128, 96], [128, 128])  # the picture is 128x96

    # Its cache is warm by now.
    source = harness.run(harness.tool("clinspect"), "source", tmp_path / "before", "nlmeans_vert", "--headers").stdout
    (tmp_path / "same.cl").write_text(source + "// an edit\n")
    said = capture_darktable(tmp_path / "after", *change_flags(report), "--replace",
                             f"nlmeans_vert={tmp_path / 'same.cl'}").stderr
    assert said.count("in effect") == 3 and "not applied" not in said
    before, after = (cv2.imread(str(tmp_path / f"darktable/{name}.pfm"), cv2.IMREAD_UNCHANGED)
                     for name in ("before", "after"))
    assert abs(before - after).max() < 1e-4  # its bilateral filter adds floats in any order

    skipped = harness.replay(tmp_path / "before", "--kernel", "nlmeans_vert", "--no-bench", status=3)["results"][0]
    flags = " ".join(re.findall(r"--\w+ [\w=]+", skipped["reason"])).split()
    assert set(harness.statuses(tmp_path / "before", "--kernel", "nlmeans_vert", *flags)) <= {"exact", "close"}


def test_each_fft_program_of_openmm_is_told_from_the_others(tmp_path):
    capture_openmm(tmp_path / "water")
    programs = harness.inspect("source", tmp_path / "water", "VkFFT_main")["programs"]
    assert len(programs) == 6
    replayed = []
    for program in programs:
        (tmp_path / "edit.cl").write_text(program["source"] + "\n// an edit\n")
        replayed += harness.replay(tmp_path / "water", "--no-bench", "--source", tmp_path / "edit.cl")["results"]
    everything = harness.replay(tmp_path / "water", "--no-bench", "--kernel", "VkFFT_main")["results"]
    assert sorted(each["launch"] for each in replayed) == [each["launch"] for each in everything]


def test_an_edit_of_openmm_runs_inside_it(tmp_path):
    energies = capture_openmm(tmp_path / "water").stdout
    edit = spread_without_atomics(tmp_path / "water", tmp_path / "spread.cl")
    assert set(harness.statuses(tmp_path / "water", "--kernel", "gridSpreadCharge", "--source", edit, "--global", "1",
                                "--local", "1")) == {"exact"}
    changed = capture_openmm(tmp_path / "changed", "--replace", f"gridSpreadCharge={edit}", "--global",
                             "gridSpreadCharge=1", "--local", "gridSpreadCharge=1")
    assert changed.stdout == energies and "not applied" not in changed.stderr
    launches = harness.inspect("launches", tmp_path / "changed", "--kernel", "gridSpreadCharge")["launches"]
    assert {tuple(launch["global"]) for launch in launches} == {(1,)}


def test_sycl_kernels_have_short_names_and_their_assembly_can_be_edited(tmp_path):
    printed = capture_sycl(tmp_path / "heat").stdout
    kernels = harness.inspect("summary", tmp_path / "heat")["kernels"]
    names = [kernel["display_name"] for kernel in kernels]
    assert len(set(names)) == len(names) > 2 and all(len(name) < 48 and shlex.quote(name) == name for name in names)
    table = harness.run(harness.tool("clreplay"), tmp_path / "heat", env=harness.on("intel")).stdout
    assert "_ZTS" not in table and "typeinfo" not in table

    step = max(kernels, key=lambda kernel: kernel["launches"])["display_name"]
    assembly = harness.run(harness.tool("clinspect"), "source", tmp_path / "heat", step).stdout
    edit = tmp_path / "edit.spvasm"
    for text, verdict in (assembly, "exact"), (assembly.replace("OpFAdd", "OpFSub"), "mismatch"):
        edit.write_text(text)
        assert set(harness.statuses(tmp_path / "heat", "--kernel", step, "--source", edit, env=harness.on("intel"),
                                    status=None)) == {verdict}
        changed = capture_sycl(tmp_path / verdict, "--replace", f"{step}={edit}")
        assert (changed.stdout == printed) == (verdict == "exact") and "not applied" not in changed.stderr
