"""Verdicts on OpenMM, darktable and SYCL."""

import json
import shlex

import pytest

import harness
from large_applications import SLOWEST_SECONDS, capture_darktable, capture_openmm, capture_sycl

pytestmark = harness.full_only

PLANTED = [("applySettleToVelocities", "mixed mB = 1/v1.w", "mixed mB = 1.001f/v1.w"),
           ("gridSpreadCharge", "RECIP((real) (PME_ORDER-1))", "RECIP(PME_ORDER-1.0002f)"),
           ("computeNonbonded", "alphaR = 3.", "alphaR = 1.0002f*3.")]


# darktable carries an alpha channel that nothing wrote into its results, so those can differ without --poison.
@pytest.mark.parametrize("capture, flags", [
    (capture_openmm, []), (capture_darktable, ["--poison"]), (capture_sycl, [])])
def test_two_runs_diff_as_the_same(tmp_path, capture, flags):
    for name in "a", "b":
        capture(tmp_path / name, *flags)
    result = harness.inspect("diff", tmp_path / "a", tmp_path / "b")
    assert result["memory_compared"] >= 7 and result["culprits"] == []
    for each in result["undecided"]:
        if "another order" in each["text"]:
            continue
        # darktable's splat adds floats atomically, and the derivative behind it can magnify their rounding.
        assert each["kernel"] == "blur_line_z"
        harness.run(harness.tool("clreplay"), *shlex.split(each["command"])[1:], env=harness.on("intel"))


def test_openmm_verifies_on_intel_and_its_faults_do_not(tmp_path):
    capture_openmm(tmp_path / "water")

    def results(*flags):
        return harness.replay(tmp_path / "water", "--no-bench", *flags, env=harness.on("intel"), status=None,
                              timeout=SLOWEST_SECONDS)["results"]
    plain = results()
    assert {(each["kernel"], each["status"]) for each in plain if each["status"] not in ("exact", "close")} <= {
        ("findBlocksWithInteractions", "unverified")}
    assert any("native_rsqrt" in each.get("allowed_for", []) for each in plain)
    for kernel, old, new in PLANTED:
        launch = next(each["launch"] for each in plain if each["kernel"] == kernel)
        source = harness.run(harness.tool("clinspect"), "source", tmp_path / "water", kernel, "--launch", launch).stdout
        assert old in source
        (tmp_path / "edit.cl").write_text(source.replace(old, new))
        assert results("--launches", launch, "--source", tmp_path / "edit.cl")[0]["status"] == "mismatch"


@pytest.mark.parametrize("mode", ["chain", "all"])
def test_one_step_of_openmm_is_found_captured_and_chained(tmp_path, mode):
    capture_openmm(tmp_path / "timed", "--snapshot", "none")
    step = harness.inspect("summary", tmp_path / "timed")["step"]
    capture_openmm(tmp_path / "step", *shlex.split(step["flags"]), "--snapshot", mode)
    harness.run(harness.tool("clinspect"), "trim", tmp_path / "step", "--anonymous", "-o", tmp_path / "trimmed",
                "--launches", f"{step['first_launch']}-{step['first_launch'] + step['launches'] - 1}")
    (tmp_path / "rules.toml").write_text('[[rule]]\nargument = "interacting*"\nunordered = true\n')
    for name in "step", "trimmed":
        (result,) = harness.replay(tmp_path / name, "--chain", "--no-bench", "--rules", tmp_path / "rules.toml",
                                   timeout=SLOWEST_SECONDS)["results"]
        assert result["chain"]["last_launch"] - result["launch"] + 1 == step["launches"] > 10
        assert result["chain"]["final_ranges"] > 10


STUDY_A_STEP = """import clcapture, json, sys
step, rules = clcapture.open(sys.argv[1]), sys.argv[2]
(on_intel,) = step.replay(device="intel", rules=rules, explain=True).results
(tuning,) = step.replay(kernel="gridSpreadCharge", rules=rules, tune_local=True).tuning
print(json.dumps([on_intel.details, tuning]))"""


def test_step_100_of_openmm_is_explained_and_tuned_from_python(tmp_path):
    capture_openmm(tmp_path / "step", "--step", "calcCenterOfMassMomentum", "--steps", 100, "--snapshot", "chain",
                   arguments=["long"])
    (tmp_path / "rules.toml").write_text('[[rule]]\nargument = "interacting*"\nunordered = true\n')
    env = {**harness.on("pocl", "intel"), "PYTHONPATH": str(harness.BUILD / "python")}
    explained, tuning = json.loads(harness.run(harness.PYTHON, "-c", STUDY_A_STEP, tmp_path / "step",
                                               tmp_path / "rules.toml", env=env, timeout=SLOWEST_SECONDS).stdout)
    assert (explained["status"], explained["cause"]) == ("mismatch", "approximate_math")
    assert "native_recip" in explained["evidence"] and "native_exp" in explained["evidence"]
    whole = tuning["whole_chain"]
    assert tuning["kernel"] == "gridSpreadCharge" and len(tuning["trials"]) > 10
    assert whole["status"] in ("exact", "close") and whole["chain"]["change"]["ratio"] > 0
    assert whole["chain"]["last_launch"] == explained["chain"]["last_launch"]


# darktable's splat adds floats atomically, so in any order.
@pytest.mark.parametrize("capture, statuses", [(capture_darktable, {"exact", "close"}), (capture_sycl, {"exact"})])
def test_a_whole_run_replays_as_one_chain(tmp_path, capture, statuses):
    capture(tmp_path / "c", "--snapshot", "chain", "--poison")
    (result,) = harness.replay(tmp_path / "c", "--no-bench", env=harness.on("intel"),
                               timeout=SLOWEST_SECONDS)["results"]
    assert result["chain"]["last_launch"] + 1 == harness.inspect("summary", tmp_path / "c")["launches"]
    assert result["status"] in statuses and result["chain"]["read_backs"] > 0
