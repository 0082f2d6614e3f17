"""clinspect diff."""

import pytest

import harness
from inspecting import STEP_HEADER, Chains, capture_scene, clinspect, python_on, refusal


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    return Chains(tmp_path_factory.mktemp("diff"))


def diff(*words, status=1):
    result = harness.inspect("diff", *words, status=status)
    assert result["same"] == (status == 0)
    return result


def pick(entry, *keys):
    return tuple(entry[key] for key in keys)


def test_two_runs_are_the_same(chains):
    result = diff(chains("plain"), chains("again"), status=0)
    assert pick(result, "first_divergence", "pairs", "memory_compared", "not_compared") == (None, 12, 12, [])
    assert "\nsame: 12 pairs" in clinspect("diff", chains("plain"), chains("again")).stdout


def test_a_fault_in_launch_7_of_12(chains):
    result = diff(chains("plain"), chains("fault", fault=7))
    first = result["first_divergence"]
    assert pick(first, "process", "launch_a", "launch_b") == (0, 7, 7)
    assert pick(first, "kernel", "argument") == ("advance", "values")
    # Floats from 64 to 128 are 2^-17 apart.
    assert pick(first, "cause", "index", "a", "b", "differing", "max_ulp") == (
        "outputs", 100, "108", "108.5", 1, 2**16)
    assert pick(result["builds"][0], "options_removed", "options_added") == (["-DFAULT=-1"], ["-DFAULT=7"])
    assert pick(result["kernels"][0], "inputs_differ", "outputs_differ") == (4, 1)
    text = clinspect("diff", chains("plain"), chains("fault"), status=1).stdout
    assert "launch 7 in A and 7 in B" in text and "Equal inputs gave different outputs" in text
    assert diff(chains("plain"), chains("fault"), "--atol", "0.5")["first_divergence"] is None


def test_the_hosts_doing_behind_extra_launches(chains):
    result = diff(chains("plain"), chains("poke", poke=7, extra=3))
    assert pick(result["first_divergence"], "launch_a", "launch_b", "cause", "index", "a", "b") == (
        7, 9, "inputs", 200, "207", "-5")
    assert result["kernels_added"] == ["warm_up"] and result["only_in_a"] == []
    assert [pick(run, "first", "last") for run in result["only_in_b"]] == [(3, 4)]
    assert diff(chains("poke"), chains("plain"), "--kernel", "warm*")["kernels_removed"] == ["warm_up"]


def test_changed_scalar_work_size_and_header(chains):
    edited = STEP_HEADER.replace("(value) + (gain)", "(gain) + (value)")
    result = diff(chains("plain"), chains("changed", header=edited, gain=5, local=32))
    assert pick(result["first_divergence"], "launch_a", "cause", "argument") == (5, "arguments", "gain")
    assert [pick(row, "what", "a", "b", "launches") for row in result["changes"]] == [
        ("local size", "64", "32", 12), ("gain", "1", "3", 1)]
    (file,) = result["builds"][0]["files"]
    assert pick(file, "name", "diff") == ("step.h", "@@ -1,2 +1,2 @@\n // One step.\n"
                                          "-#define ADVANCE(value, gain) ((value) + (gain))\n"
                                          "+#define ADVANCE(value, gain) ((gain) + (value))\n")


def test_rounding_is_no_difference_unless_asked(chains):
    assert diff(chains("plain"), chains("nudge", nudge=4), status=0)["within_tolerance"] == 8
    first = diff(chains("plain"), chains("nudge"), "--ulp", "0")["first_divergence"]
    assert pick(first, "launch_a", "index", "max_ulp") == (4, 1000, 1)


def test_says_which_launches_to_capture(chains):
    blind = chains("blind", poke=7, flags=())
    result = diff(chains("plain"), blind, status=3)
    assert result["memory_compared"] == 4 and result["not_compared"][0]["launches_a"] == [4, 11]
    text = clinspect("diff", chains("plain"), blind, status=3).stdout
    assert "undecided" in text and "--snapshot all --launches 4-11" in text


def test_two_launches_of_one_capture(chains):
    first = diff(chains("plain"), "--launch", 2, "--launch", 5)["first_divergence"]
    assert pick(first, "launch_a", "launch_b", "argument", "a", "b") == (2, 5, "step", "2", "5")
    assert diff(chains("plain"), chains("fault", fault=7), "--launch", 7)["pairs"] == 1
    diff(chains("plain"), "--launch", 2, "--launch", 2, status=0)


def test_bytes_that_nothing_wrote_are_no_difference(chains):
    a, b = (chains(f"garbage {fill}", scene="half_written", env=python_on(MALLOC_PERTURB_=fill))
            for fill in ("17", "34"))
    assert diff(a, b, status=0)["uninitialized"] == 2


def test_addresses_are_no_difference(tmp_path):
    addresses = {capture_scene(tmp_path / name, "linked_list", **settings).stdout
                 for name, settings in (("a", {}), ("b", {"padding": 500}), ("c", {"second": 2}))}
    assert len(addresses) > 1
    assert diff(tmp_path / "a", tmp_path / "b", status=0)["memory_compared"] == 1
    first = diff(tmp_path / "a", tmp_path / "c")["first_divergence"]
    assert pick(first, "cause", "index", "field") == ("inputs", 0, ".next")


def test_spirv(tmp_path):
    for factor in "23":
        source, code, module = (tmp_path / f"{factor}.{kind}" for kind in ("cl", "bc", "spv"))
        source.write_text(f"kernel void scale(global int* a) {{ a[get_global_id(0)] *= {factor}1; }}")
        harness.run(harness.CLANG, "-target", "spir64", "-emit-llvm", "-c", source, "-o", code)
        harness.run(harness.LLVM_SPIRV, code, "-o", module)
        capture_scene(tmp_path / factor, "module", env=python_on("intel"), path=module)
    assert "OpEntryPoint Kernel" in clinspect("source", tmp_path / "2", "scale").stdout
    result = diff(tmp_path / "2", tmp_path / "3")
    assert pick(result["first_divergence"], "index", "a", "b") == (1, "21", "31")
    lines = result["builds"][0]["files"][0]["diff"].splitlines()
    assert [(line[0], line.split()[-1]) for line in lines if line[0] in "+-" and "OpConstant" in line] == [
        ("-", "21"), ("+", "31")]


def capture_opencv(folder, driver, cache):
    env = python_on(driver, OPENCV_OPENCL_DEVICE=":CPU:", OPENCV_OPENCL_CACHE_DIR=str(cache))
    harness.capture(folder, harness.PYTHON, harness.ROOT / "tests/apps/opencv_filters.py", env=env)
    return folder


def test_opencv_on_two_drivers(tmp_path):
    cold, warm, intel = (capture_opencv(tmp_path / name, driver, tmp_path)
                         for name, driver in (("cold", "pocl"), ("warm", "pocl"), ("intel", "intel")))
    assert diff(cold, warm, status=0)["memory_compared"] == 10
    result = diff(cold, intel)
    # OpenCV blurs with another kernel on Intel's devices; the conversion to grey before it is the same.
    assert "row_filter_C1_D0" in result["kernels_removed"] and result["kernels_added"]
    kernels = {row["name"]: row for row in result["kernels"]}
    assert pick(kernels["RGB2Gray"], "memory_compared", "inputs_differ", "outputs_differ") == (1, 0, 0)
    assert all("-DINTEL_DEVICE" in build["options_added"] for build in result["builds"]) and result["builds"]
    lines = clinspect("diff", cold, intel, status=1).stdout.splitlines()
    assert "Portable Computing Language" in lines[0] and "Intel" in lines[1] and len(lines) < 120


def test_bad_input(chains, tmp_path):
    plain = chains("plain")
    assert "second capture" in refusal("diff", plain)
    assert "not a capture" in refusal("diff", plain, tmp_path)
    assert "matches" in refusal("diff", plain, plain, "--kernel", "absent")
    assert "--rtol" in refusal("diff", plain, plain, "--rtol", "-1")
    assert "99" in refusal("diff", plain, "--launch", 0, "--launch", 99)
