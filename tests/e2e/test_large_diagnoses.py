"""--explain, --reduce and the search for NaNs, on OpenMM and SYCL."""

import numpy
import pytest

import harness
from judges import run_reproducer
from large_applications import SLOWEST_SECONDS, capture_openmm, capture_sycl

pytestmark = harness.full_only

# A multiplication and a subtraction become a multiplication and an addition.
WRONG_SIGN = r"([0-9.]+f\s*\*\s*\w+\s*)-(\s*[0-9.]+f)", "$1+$2"
FADD_TO_FSUB = "129 131"


@pytest.fixture(scope="module", name="water")
def water_fixture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("water") / "capture"
    capture_openmm(folder)
    return folder


def test_openmm_under_a_strict_tolerance_is_explained_by_its_native_functions(water):
    results = harness.replay(water, "--explain", "--kernel", "reciprocalConvolution", "--rtol", 1e-5,
                             env=harness.on("intel"), status=1, timeout=SLOWEST_SECONDS)["results"]
    failing = [each for each in results if "cause" in each]
    assert {each["cause"] for each in failing} == {"approximate_math"}
    assert all("precise functions for native_" in each["evidence"] for each in failing)


def test_a_miscompile_in_openmm_shrinks_to_a_few_lines(water, tmp_path):
    env = harness.miscompiling(*WRONG_SIGN, "pocl")
    result = harness.replay(water, "--device", "faulty", "--kernel", "computeNonbonded", "--reduce", tmp_path, env=env,
                            status=1, timeout=SLOWEST_SECONDS)["reduction"]
    assert result["before"]["lines"] > 500
    # How far it gets in the time depends on the machine.
    assert result["after"]["lines"] <= (30 if result["remarks"] == [] else 400)
    assert result["after"]["data_bytes"] <= 4096 or result["remarks"] != []
    run_reproducer("c", tmp_path)
    assert "FAILED" in harness.run(tmp_path / "a.out", "faulty", env=env, status=1).stdout


def test_a_sycl_reproducer_loses_the_memory_that_its_kernel_never_touches(tmp_path):
    capture_sycl(tmp_path / "capture", "--launches", "1", arguments=[0.2, 128])
    env = {**harness.on("faulty_intel", "intel"), "FAULTY_OPCODES": FADD_TO_FSUB}
    result = harness.replay(tmp_path / "capture", "--device", "faulty", "--reduce", tmp_path / "bug", env=env,
                            status=1)["reduction"]
    assert result["before"]["data_bytes"] > 128 << 20
    assert sum(file.stat().st_size for file in (tmp_path / "bug").rglob("*") if file.is_file()) < 100 << 10
    run_reproducer("c", tmp_path / "bug", driver="intel")
    assert "FAILED" in harness.run(tmp_path / "bug/a.out", "faulty", env=env, status=1).stdout


def nans_in(capture, launch, argument, folder):
    """Before and after, as NumPy counts them."""
    harness.run(harness.tool("clinspect"), "export", capture, "--format", "npy", "--launch", launch, "-o", folder)
    index = [each["name"] for each in harness.inspect("show", capture, launch)["args"]].index(argument)
    return [int(numpy.isnan(numpy.load(folder / f"arg{index}.{moment}.npy")).sum()) for moment in ("before", "after")]


@pytest.mark.parametrize("capture, arguments", [(capture_openmm, ["unstable"]), (capture_sycl, [1000])])
def test_a_live_run_keeps_the_launch_that_a_whole_capture_names(tmp_path, capture, arguments):
    firsts = {}
    for mode in "all", "nonfinite":
        assert "nan" in capture(tmp_path / mode, "--snapshot", mode, arguments=arguments).stdout
        found = harness.inspect("nonfinite", tmp_path / mode, status=1)
        assert found["first_nan"]["unseen_before"] == 0
        firsts[mode] = [(found[key]["launch"], found[key]["argument"]) for key in ("first_infinity", "first_nan")]
    assert firsts["all"] == firsts["nonfinite"]
    assert harness.inspect("summary", tmp_path / "nonfinite")["snapshots"] <= 2
    before, after = nans_in(tmp_path / "nonfinite", *firsts["all"][1], tmp_path / "arrays")
    assert before == 0 < after
